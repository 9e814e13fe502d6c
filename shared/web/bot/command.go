package bot

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	destination "github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/staff"
)

// request is a command from somebody who may give it.
type request struct {
	argument string
	// key is the same when Telegram repeats the update.
	key string
	by  staff.Person
	// late is set if Telegram has kept it for so long that the person has moved on.
	late bool
}

// response is a command's reply, with the text of a QR code or none.
type response struct{ text, qr string }

type command struct {
	least staff.Role
	run   func(*Bot, context.Context, request) (response, error)
}

var (
	makeOrder = command{staff.Staff, (*Bot).newOrder}
	showToday = command{staff.Viewer, (*Bot).today}
	// A Vietnamese keyboard adds the accents by itself.
	commands = map[string]command{"don": makeOrder, "đơn": makeOrder, "homnay": showToday, "hômnay": showToday}
)

func menu(l i18n.Language) []telegram.Command {
	return []telegram.Command{
		{Name: "don", Description: l.Say("Tạo đơn và mã QR, ví dụ: /don 500k Chị Mai", "Make an order and its QR code, as in: /don 500k Chị Mai")},
		{Name: "homnay", Description: l.Say("Doanh thu hôm nay", "Today's takings")},
	}
}

// retryFor is how long Telegram is asked to repeat a command that we could not
// do. After that the person has given up, and it must not be done behind their back.
const retryFor = 30 * time.Second

// lateAfter leaves room for Telegram's pause before a repeat. It keeps a command for a day while we do not answer.
const lateAfter = 2 * time.Minute

func (b *Bot) onMessage(ctx context.Context, m *telegram.Received, botName string) (telegram.Answer, error) {
	answer, err := b.obey(ctx, m, botName)
	if err == nil || time.Since(time.Unix(m.Date, 0)) < retryFor {
		return answer, err
	}
	b.Log.ErrorContext(ctx, "a Telegram command failed", "error", err)
	return m.Answer(b.Say("Tingting đang gặp sự cố và chưa làm xong lệnh này. Hãy thử lại sau ít phút.",
		"Tingting has a problem and could not finish this command. Try again in a few minutes.")), nil
}

func (b *Bot) obey(ctx context.Context, m *telegram.Received, botName string) (none telegram.Answer, _ error) {
	name, argument := m.Command(botName)
	asPerson := m.SenderChat == nil && m.From.ID != 0
	if name == "start" && asPerson && !errors.Is(b.Staff.CheckLinkCode(argument), staff.ErrBadLinkCode) {
		return b.link(ctx, m, argument)
	}
	page, wantsLogin := staff.ReadLoginRequest(argument)
	wantsLogin = wantsLogin && name == "start" || name == "login"
	private := asPerson && m.Chat.Type == "private" && m.Chat.ID == m.From.ID
	c, known := commands[name]
	wantsHelp := name == "start" || name == "help"
	switch {
	case private && wantsLogin:
		return b.loginLink(ctx, m, page)
	case private && !b.chats.has(ctx, m.Chat):
		return m.Answer(b.aboutPrivate(name, argument)), nil
	case private && !known:
		return m.Answer(b.help()), nil
	case !known && !wantsHelp && !wantsLogin, !b.chats.has(ctx, m.Chat):
		return none, nil
	case wantsLogin:
		return m.Answer(b.Say("Hãy nhắn riêng /login cho @%s. Link đăng nhập không được gửi vào nhóm.",
			"Send /login to @%s in private. A login link is never posted in a group.", botName)), nil
	case wantsHelp:
		return m.Answer(b.help()), nil
	case !asPerson:
		return m.Answer(b.Say("Bạn đang gửi ẩn danh, nên Tingting không biết bạn là ai. Hãy tắt chế độ ẩn danh rồi gõ lại.",
			"You are posting anonymously, so Tingting cannot tell who you are. Turn that off and type it again.")), nil
	}
	return none, b.run(ctx, c, m, argument)
}

func (b *Bot) run(ctx context.Context, c command, m *telegram.Received, argument string) error {
	key := fmt.Sprintf("telegram:%d:%d", m.Chat.ID, m.ID)
	// A refusal must stay one, though the person be given the role before the update comes again.
	if answered, err := queue.Added(ctx, b.Webhook.DB, key); answered || err != nil {
		return err
	}
	person, refusal, err := b.allowed(ctx, m.From, c.least)
	if err != nil {
		return err
	}
	reply := response{text: refusal}
	if refusal == "" {
		if reply, err = c.run(b, ctx, request{argument, key, person, time.Since(time.Unix(m.Date, 0)) > lateAfter}); err != nil {
			return err
		}
	}
	if err := queue.Add(ctx, b.Webhook.DB, destination.Reply(m, reply.text, reply.qr).Once(key)); err != nil {
		return err
	}
	b.Wake(ctx)
	return nil
}

func (b *Bot) help() string {
	var lines []string
	for _, c := range menu(b.Language) {
		lines = append(lines, "/"+c.Name+" · "+c.Description)
	}
	lines = append(lines, b.Say("/login · Nhắn riêng cho bot để lấy link đăng nhập trang quản lý", "/login · In private, gives a link that logs you in to the console"))
	return strings.Join(append(lines, b.Say("Mỗi người cần liên kết Telegram một lần. ", "Each person links their Telegram account once. ")+b.howToLink()), "\n")
}
