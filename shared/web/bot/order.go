package bot

import (
	"context"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/orderline"
)

// newOrder answers "/don 500k Chị Mai".
func (b *Bot) newOrder(ctx context.Context, r request) (response, error) {
	if r.late {
		// Its first delivery may have made the order, and died before it could answer.
		if made, err := find.OrderWasMade(ctx, b.Books, r.key); !made {
			return response{text: b.Say("Chưa tạo đơn: lệnh này đến Tingting quá muộn. Nếu vẫn cần, hãy gửi lại.",
				"No order was made: this command reached Tingting too late. Send it again if it is still needed.")}, err
		}
	}
	readings, err := orderline.Read(r.argument)
	if err != nil {
		return response{text: b.explainAmount(err, readings)}, nil
	}
	by := ledger.Actor{Via: "telegram", Person: r.by.Name}
	order, _, err := b.Books.CreateOrder(ctx, by, ledger.NewOrder{Key: r.key, Amount: readings[0].Amount, Title: readings[0].Title})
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

// explainAmount says why no order was made, and gives the command for each thing that may have been meant.
func (b *Bot) explainAmount(err error, readings []orderline.Reading) string {
	cause := b.Say("không đọc được số tiền ở đầu lệnh", "no amount can be read at the start")
	switch fault.Code(err) {
	case "amount_missing":
		cause = b.Say("thiếu số tiền", "the amount is missing")
	case "amount_phone":
		cause = b.Say("số ở đầu lệnh giống số điện thoại hoặc số tài khoản, không phải số tiền", "the first number looks like a phone or account number, and not an amount")
	case "amount_small":
		cause = b.Say("số này có thể là nghìn, hãy thêm k (350k) hoặc đ (5000đ)", "that may be meant in thousands, so add k (350k) or d (5000d)")
	case "amount_ambiguous":
		cause = b.Say("chưa rõ số tiền là bao nhiêu", "it is not clear what the amount is")
	}
	lines := []string{b.Say("Chưa tạo đơn: %s.", "No order was made: %s.", cause)}
	if len(readings) > 0 {
		lines = append(lines, b.Say("Nếu một dòng dưới đây đúng ý bạn, hãy gửi lại dòng đó:", "If one of these lines is what you mean, send it:"))
	}
	for _, r := range readings {
		lines = append(lines, "/don "+orderline.Reading{Amount: r.Amount, Title: plain.Cut(r.Title, longestEcho)}.String())
	}
	return strings.Join(append(lines, b.Say("Cách viết: số tiền, dấu phẩy, rồi tên đơn, như /don 1tr2, 2 áo chị Mai",
		"Write the amount, a comma and then the name, as in /don 1tr2, 2 áo chị Mai")), "\n")
}

// longestEcho keeps the answer within one message.
const longestEcho = 300
