package bot

import (
	"context"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// newOrder answers "/don 500k Chị Mai".
func (b *Bot) newOrder(ctx context.Context, r request) (response, error) {
	amount, title, err := splitAmount(r.argument)
	if err != nil {
		return response{text: b.explainAmount(err)}, nil
	}
	order, _, err := b.Books.CreateOrder(ctx, ledger.NewOrder{Key: r.key, Amount: amount, Title: title})
	switch {
	case fault.Code(err) == "invalid_title":
		return response{text: b.Say("Chưa tạo đơn: tên đơn quá dài.", "No order was made: its name is too long.")}, nil
	case err != nil:
		return response{}, err
	}
	return response{b.bill(order), order.QR}, nil
}

// bill is written for the customer, to whom staff forward it.
func (b *Bot) bill(order ledger.Order) string {
	lines := []string{b.Say("🧾 Đơn %s · %s", "🧾 Order %s · %s", order.Code, bank.Format(order.Amount)), order.Title}
	if order.QR != "" {
		payee := b.Books.PayeeOf(order)
		if text, err := payee.Memo(order.Code); err == nil {
			lines = append(lines, payee.BankName+" · "+payee.Account, b.Say("Nội dung chuyển khoản: %s", "Transfer memo: %s", text))
		}
	}
	return strings.Join(slices.DeleteFunc(append(lines, order.PayURL), func(line string) bool { return line == "" }), "\n")
}

func (b *Bot) explainAmount(err error) string {
	cause := b.Say("không đọc được số tiền", "the amount cannot be read")
	switch fault.Code(err) {
	case "amount_missing":
		cause = b.Say("thiếu số tiền", "the amount is missing")
	case "amount_small":
		cause = b.Say("số này có thể là nghìn, hãy thêm k (350k) hoặc đ (5000đ)", "that may be meant in thousands, so add k (350k) or d (5000d)")
	case "amount_ambiguous":
		cause = b.Say("số tiền hiểu được theo hai cách, hãy viết liền rồi đặt dấu phẩy (1500k, 2 áo)",
			"the amount can be read in two ways, so write it as one word and then a comma (1500k, 2 shirts)")
	}
	return b.Say("Chưa tạo đơn: %s.\nVí dụ: /don 500k Chị Mai", "No order was made: %s.\nExample: /don 500k Chị Mai", cause)
}

// mostAmountWords is enough for "1 500 000 đ".
const mostAmountWords = 4

var errUnclearEnd = fault.Invalid("amount_ambiguous", "it is not clear where the amount ends")

// splitAmount reads the amount that text starts with, and returns the rest.
func splitAmount(text string) (amount int64, rest string, err error) {
	words := strings.Fields(text)
	read := func(n int) (int64, error) {
		return bank.ReadAmount(strings.TrimRight(strings.Join(words[:n], " "), ",:;"))
	}
	n := min(1, len(words))
	amount, firstErr := read(n)
	for err = firstErr; err != nil; amount, err = read(n) {
		if n++; n > min(len(words), mostAmountWords) {
			return 0, "", firstErr
		}
	}
	if n > 1 && amount%1000 != 0 { // "350 100 cái" is not 350.100đ
		return 0, "", errUnclearEnd
	}
	if n == len(words) || strings.ContainsAny(words[n-1][len(words[n-1])-1:], ",:;") {
		return amount, strings.Join(words[n:], " "), nil
	}

	// The next word may go on with the amount, as in "1tr 5" and "2 triệu rưỡi". After "350k", a number counts goods.
	longer, err := read(n + 1)
	inThousands := strings.HasSuffix(strings.ToLower(words[n-1]), "k")
	switch {
	case err == nil && longer == amount: // đ
		n++
	case inThousands:
	case err == nil, fault.Code(err) == "amount_ambiguous", memo.Compact(words[n]) == "RUOI":
		return 0, "", errUnclearEnd
	}
	return amount, strings.Join(words[n:], " "), nil
}
