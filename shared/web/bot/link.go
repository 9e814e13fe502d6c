package bot

import (
	"context"
	"errors"

	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/staff"
)

// link answers "/start CODE" in any chat. The code is one of ours, perhaps expired.
func (b *Bot) link(ctx context.Context, m *telegram.Received, code string) (telegram.Answer, error) {
	person, err := b.Staff.LinkTelegram(ctx, code, m.From.ID)
	switch {
	case errors.Is(err, staff.ErrLinkCodeExpired), errors.Is(err, staff.ErrLinkCodeUsed):
		return m.Answer(b.Say("Mã liên kết này đã hết hạn hoặc đã được dùng. ", "This linking code has expired or has been used. ") + b.howToLink()), nil
	case err != nil:
		return telegram.Answer{}, err
	}
	return m.Answer(b.Say("Đã liên kết tài khoản Telegram này với %s. Hãy dùng lệnh và nút trong nhóm của shop. Khi cần đăng nhập trang quản lý, hãy nhắn /login ở đây.",
		"This Telegram account is now linked to %s. Use the commands and buttons in the shop's chat. To log in to the console, send /login here.", person.Name)), nil
}

func (b *Bot) howToLink() string {
	return b.Say("Mở trang quản lý, vào Thêm › Tài khoản của tôi › Liên kết Telegram.", "In the console, go to More › My account › Link Telegram.")
}
