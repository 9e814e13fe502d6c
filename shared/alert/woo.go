package alert

import (
	shop "github.com/tingting/tingting/shared/books/woocommerce"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

// wooPollFailures lets a shop miss one poll, as for an update, without an alert.
const wooPollFailures = 2

// WooCheck watches the connection to WooCommerce, as the last poll saw it. With
// orders, it also reports those that need a person, for a team that gets no notices.
func WooCheck(orders bool) Check {
	return newCheck(shop.ReadHealth(), func(w *Watcher, h shop.Health) (problems []Problem) {
		if h.Failures >= wooPollFailures {
			problems = append(problems, w.wooPollProblem(h))
		}
		if stopped := woocommerce.Stopped(h.Webhooks); len(stopped) > 0 {
			problems = append(problems, w.wooWebhookProblem(stopped))
		}
		if orders && len(h.Troubled) > 0 {
			problems = append(problems, w.wooOrderProblem(h.Troubled))
		}
		return problems
	})
}

func (w *Watcher) wooPollProblem(h shop.Health) Problem {
	return Problem{
		Key:     "woocommerce:poll",
		Subject: w.say("Không đọc được đơn từ WooCommerce", "WooCommerce's orders cannot be read"),
		Text: lines(
			w.say("Từ %s không kiểm tra được shop. Tiền vẫn được ghi sổ, nhưng đơn mới chưa về và đơn đã trả chưa được đánh dấu. Khi shop chạy lại, hai bên sẽ tự khớp.",
				"The shop could not be checked since %s. Money is still booked, but new orders do not arrive and paid ones are not marked. Both catch up once it is back.", clock(*h.FailingSince)),
			w.next("mở thử website. Nếu website vẫn chạy, nhờ người cài đặt xem chi tiết bên dưới.", "open the shop's website. If it works, show the detail below to whoever set it up."),
			w.link("/woocommerce"), w.command("tingting doctor"), w.cause(h.Problem)),
		episode: h.FailingSince.UTC().String(),
	}
}

func (w *Watcher) wooWebhookProblem(stopped []woocommerce.Webhook) Problem {
	return Problem{
		Key:     "woocommerce:webhooks",
		Subject: w.say("Webhook của WooCommerce không hoạt động", "WooCommerce's webhooks are off"),
		Text: lines(
			w.say("Thay đổi trên shop chỉ về mỗi giờ một lần. WooCommerce tự tắt webhook sau 7 lần gửi lỗi liên tiếp.",
				"Changes in the shop arrive only once an hour. WooCommerce turns a webhook off after seven failures in a row."),
			w.next("bấm “Cài đặt webhook” ở trang WooCommerce.",
				"press “Set up webhooks” on the console's WooCommerce page."),
			w.link("/woocommerce"), w.command("tingting woo setup"), w.cause(woocommerce.Describe(stopped))),
		count: int64(len(stopped)),
	}
}

func (w *Watcher) wooOrderProblem(troubled []shop.Troubled) Problem {
	newest := troubled[0]
	return Problem{
		Key:     "woocommerce:orders",
		Subject: w.say("Đơn WooCommerce cần xem: %d", "WooCommerce orders that need a person: %d", len(troubled)),
		Text:    lines("#"+newest.Number+": "+newest.Trouble.Explain(w.language()), w.link("/woocommerce")),
		mark:    newest.ID, count: int64(len(troubled)),
	}
}
