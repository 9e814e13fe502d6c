package alert

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// TellSpooled says that webhooks wait for the database. It fails only if there
// are channels and none took the message.
func (w *Watcher) TellSpooled(ctx context.Context, waiting int, since time.Time) error {

	subject := w.say("Khoản tiền đang chờ ghi sổ: %d", "Payments waiting to be booked: %d", waiting)
	text := lines(
		w.say("Cơ sở dữ liệu không nhận dữ liệu mới từ %s. Các khoản tiền này và các khoản đến sau đều được giữ an toàn, và sẽ tự được ghi sổ khi nó chạy lại.",
			"The database has taken nothing new since %s. These payments and later ones are kept safe, and are booked by themselves when it is back.",
			since.In(bank.Vietnam).Format("15:04 02/01")),
		w.say("Trong lúc đó sẽ không có thông báo tiền vào: hãy xem trong ứng dụng ngân hàng.",
			"Until then no payment is announced: look in the bank's app."),
		w.say("Việc cần làm: kiểm tra Postgres còn chạy và còn hạn mức, rồi chạy `tingting doctor`.",
			"Next: check that Postgres is running and within its quota, then run `tingting doctor`."),
	)
	if taken, err := w.send(ctx, subject, text); !taken {
		return err
	}
	return nil
}
