package bot

import (
	"context"
	"errors"
	"slices"

	"github.com/tingting/tingting/shared/automation/notice"
	destination "github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/staff"
)

// onTap never asks Telegram to try again: the person is waiting, and can tap again.
func (b *Bot) onTap(ctx context.Context, tap *telegram.Tap) telegram.Answer {
	if tap.Message == nil || !b.chats.has(ctx, tap.Message.Chat) {
		return telegram.Answer{}
	}
	if tap.Data == destination.NoteData {
		return tap.Toast("")
	}
	buttons := slices.Concat(tap.Message.Content().Keyboard...)
	i := slices.IndexFunc(buttons, func(button telegram.Button) bool { return button.Data == tap.Data })
	c, ok := parseChoice(tap.Data)
	if i < 0 || !ok {
		return tap.Alert(b.Say("Nút này không còn dùng được. Có thể ai đó đã xử lý khoản này.", "This button no longer works. Somebody may have settled this."))
	}
	answer, err := b.settle(ctx, tap, buttons[i], c)
	if err != nil {
		b.Log.ErrorContext(ctx, "a tap in Telegram failed", "error", err)
		return tap.Alert(b.Say("Tingting đang gặp sự cố. Hãy bấm lại sau ít phút; tiền không bị tính hai lần.",
			"Tingting has a problem. Tap again in a few minutes; the money is not counted twice."))
	}
	return answer
}

func (b *Bot) settle(ctx context.Context, tap *telegram.Tap, button telegram.Button, c choice) (none telegram.Answer, _ error) {
	person, refusal, err := b.allowed(ctx, tap.From, staff.Staff)
	if refusal != "" || err != nil {
		return tap.Alert(refusal), err
	}
	actor := ledger.Actor{Via: "telegram", Person: person.Name}
	t, err := b.apply(ctx, actor, c)
	if noRoom, ok := errors.AsType[noRoomError](err); ok {
		return tap.Alert(b.explainNoRoom(noRoom)), nil
	}
	refusedFor := fault.Code(err)
	if refusedFor != "" {
		t, err = b.Books.Transaction(ctx, c.target.ID)
	}
	switch {
	case fault.Code(err) == "unknown_transaction", err == nil && t.Waits() && t.Status != ledger.Matched:
		return tap.Alert(b.Say("Khoản này hoặc đơn của nó đã thay đổi sau tin nhắn này. ", "This transfer or its order has changed since this message. ") + b.nothingDone()), nil
	case err != nil:
		return none, err
	}

	// The audit log says who did it: this tap may only have agreed with an earlier one.
	acts, _, err := b.Books.Audit(ctx, ledger.AuditFilter{TransactionID: t.ID, Limit: 1})
	if err != nil {
		return none, err
	}
	by := ledger.ByMatching
	if len(acts) > 0 {
		by = acts[0].Actor
	}
	note := notice.WhoDidWhat(b.Language, by, t)
	if err := destination.Note(ctx, b.Webhook.DB, tap.Message, button, notice.Note(b.Language, by, t)); err != nil {
		return none, err
	}
	b.Wake(ctx)
	if refusedFor != "" || by != actor {
		return tap.Alert(b.Say("Khoản này đã được xử lý trước: %s.", "This was settled before: %s.", note)), nil
	}
	return tap.Toast(note), nil
}
