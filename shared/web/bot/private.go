package bot

import (
	"context"
	"errors"
	"net/http"

	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/staff"
)

// aboutPrivate answers whatever else is said in a private chat. Anybody may write there, so it tells nothing of the shop.
func (b *Bot) aboutPrivate(name, argument string) string {
	if name == "start" && argument != "" {
		return b.Say("Mã liên kết này không đúng hoặc bị thiếu ký tự. ", "This linking code is wrong or cut short. ") + b.howToLink()
	}
	return b.Say("Lệnh /don, /homnay và các nút chỉ dùng được trong nhóm của shop. Ở đây bạn có thể:\n• Lấy link đăng nhập trang quản lý: /login\n• Liên kết Telegram. %s",
		"/don, /homnay and the buttons work only in the shop's chat. Here you can:\n• Get a link that logs you in to the console: /login\n• Link Telegram. %s", b.howToLink())
}

// loginLink answers in the webhook's own reply, so the link is never stored: the queue is open to every role.
func (b *Bot) loginLink(ctx context.Context, m *telegram.Received, page string) (none telegram.Answer, _ error) {
	if b.ConsoleURL == "" {
		return m.Answer(b.Say("Shop chưa bật trang quản lý.", "The shop's console is off.")), nil
	}
	outsider, err := b.isOutsider(ctx, m)
	if err != nil {
		return none, err
	}
	if outsider {
		return m.Answer(b.Say("Bot chỉ gửi link đăng nhập cho người trong nhóm Telegram của shop. Hãy xin chủ shop gửi link.",
			"The bot gives login links only to members of the shop's Telegram chat. Ask the shop's owner for a link.")), nil
	}
	person, token, err := b.Staff.LoginLink(ctx, m.From.ID)
	switch {
	case errors.Is(err, staff.ErrNotLinked):
		return m.Answer(b.Say("Tài khoản Telegram này chưa được liên kết. Hãy xin chủ shop gửi link đăng nhập. Sau đó: ",
			"This Telegram account is not linked. Ask the shop's owner for a login link. After that: ") + b.howToLink()), nil
	case errors.Is(err, staff.ErrDoubted) && person.ByPassword:
		return m.Answer(b.Say("Lần này hãy đăng nhập bằng mật khẩu, rồi liên kết lại Telegram. ", "Log in with the password this time, and link Telegram again. ") + b.howToLink()), nil
	case errors.Is(err, staff.ErrDoubted):
		return m.Answer(b.Say("Dữ liệu của shop vừa được khôi phục. Lần này hãy xin chủ shop gửi link đăng nhập.",
			"The shop's data has been restored. Ask the shop's owner for a login link this time.")), nil
	case err != nil:
		return none, err
	}
	return m.Answer(b.Say("Link đăng nhập của %s. Dùng được một lần, trong 15 phút. Đừng chuyển cho ai.\n%s",
		"The login link for %s. It works once, for 15 minutes. Pass it on to nobody.\n%s", person.Name, b.ConsoleURL+staff.InvitationPath(token, page))), nil
}

// isOutsider asks Telegram, so that a stranger who writes to the bot does not wake the database.
// Where Telegram will not tell the bot who is in a chat, the database decides.
func (b *Bot) isOutsider(ctx context.Context, m *telegram.Received) (bool, error) {
	if b.chats.has(ctx, m.Chat) {
		return false, nil
	}
	for _, chat := range b.Webhook.Chats {
		member, err := b.Webhook.Client.HasMember(ctx, chat.ID, m.From.ID)
		refusal, refused := errors.AsType[*telegram.Refusal](err)
		if member || refused && refusal.Code < http.StatusTooManyRequests {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}
