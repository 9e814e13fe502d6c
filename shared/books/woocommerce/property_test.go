package woocommerce_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/woocommerce"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

var seeds = flag.Int("seeds", 1, "how many weeks the property test plays")

// week is a shop's buyers and staff acting at random, over a network that
// loses, repeats and reorders webhooks.
type week struct {
	*shop
	random    *rand.Rand
	ids       []int64
	inTransit []standin.WooDelivery
	// staffSet is each order's status as staff left it, with the updates that we had made by then.
	staffSet map[int64]standin.WooOrder
}

func TestBothSidesAgreeAfterLostRepeatedAndReorderedWebhooksAndADayDown(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &week{shop: newShop(t, noTelegram), random: rand.New(rand.NewPCG(seed, 14)), staffSet: map[int64]standin.WooOrder{}}
			w.trade(120)
			w.goDownForADay()
			w.trade(60)

			w.woo.TakeDue() // the last webhooks are lost too
			w.nextDay()
			w.woo.Send(t.Context(), w.inTransit...)
			w.settle()
			w.checkAgreement()

			// Reading every order once more changes nothing on either side.
			before := w.snapshot()
			w.must(queue.Add(t.Context(), w.app.DB, woocommerce.Sync(w.ids...)...))
			w.drain()
			if after, echoes := w.snapshot(), len(w.woo.TakeDue()); after != before || echoes > 0 {
				t.Errorf("%d echoes, and\n%s\nbecame\n%s", echoes, before, after)
			}
		})
	}
}

func (w *week) trade(steps int) {
	for range steps {
		w.woo.Advance(time.Duration(w.random.IntN(3)) * time.Second)
		switch n := w.random.IntN(20); {
		case n < 4 || len(w.ids) == 0:
			w.byStaff(w.placeOrder())
		case n < 8:
			w.edit(w.recentOrder())
		case n < 13:
			w.payPart(w.recentOrder())
		case n < 19:
			w.deliverSome()
			w.drain()
		default:
			w.woo.Advance(time.Hour)
			w.sweep()
		}
	}
}

func (w *week) placeOrder() int64 {
	id := w.woo.Checkout(standin.WooOrder{Total: strconv.Itoa(w.amount()), Downloads: w.random.IntN(5) == 0})
	w.ids = append(w.ids, id)
	if w.random.IntN(4) > 0 {
		w.get(w.woo.PayLink(id))
	}
	return id
}

func (w *week) amount() int { return 100_000 + 2000*w.random.IntN(400) }

func (w *week) recentOrder() int64 { return w.ids[len(w.ids)-1-w.random.IntN(min(len(w.ids), 8))] }

func (w *week) edit(id int64) {
	switch n := w.random.IntN(12); {
	case w.woo.Order(id).Status == "trash" && n < 6:
		w.woo.Restore(id)
	case w.woo.Order(id).Status == "trash":
		w.woo.Delete(id)
	case n < 4:
		w.woo.SetTotal(id, int64(w.amount()))
		return
	case n < 6:
		w.woo.Trash(id)
	default:
		w.woo.SetStatus(id, []string{"cancelled", "cancelled", "cancelled", "on-hold", "processing", "completed"}[n-6])
	}
	w.byStaff(id)
}

func (w *week) byStaff(id int64) { w.staffSet[id] = w.woo.Order(id) }

func (w *week) payPart(id int64) {
	if owed := w.here(id).Owed; owed > 0 {
		w.pay(id, []int64{owed, owed, (owed + 1) / 2, owed + 5000}[w.random.IntN(4)])
	}
}

// deliverSome loses a third of the new webhooks and repeats a third, and sends half of all in any order.
func (w *week) deliverSome() {
	for _, d := range w.woo.TakeDue() {
		w.inTransit = append(w.inTransit, slices.Repeat([]standin.WooDelivery{d}, w.random.IntN(3))...)
	}
	w.random.Shuffle(len(w.inTransit), func(i, j int) { w.inTransit[i], w.inTransit[j] = w.inTransit[j], w.inTransit[i] })
	half := len(w.inTransit) / 2
	w.woo.Send(w.t.Context(), w.inTransit[:half]...)
	w.inTransit = w.inTransit[half:]
}

// goDownForADay has buyers pay all the while. Changes from just before it are never sent.
func (w *week) goDownForADay() {
	w.edit(w.recentOrder())
	w.byStaff(w.placeOrder())
	w.woo.TakeDue()
	w.woo.FailAlways(down)
	for range 24 {
		w.payPart(w.ids[w.random.IntN(len(w.ids))])
		w.woo.Advance(time.Hour)
		_, err := w.app.Woo().Poll(w.t.Context())
		w.must(err)
	}
	w.drain()
	if w.problems()["poll"] == "" {
		w.t.Error("no alert for a shop that is down for a day")
	}
	w.woo.Recover()
	w.skipWaits()
}

func (w *week) nextDay() {
	w.woo.Advance(24 * time.Hour)
	w.PG.Exec(w.t, `UPDATE tingting.woo_orders SET read_at = read_at - interval '25 hours'`)
	w.sweep()
}

func (w *week) checkAgreement() {
	health, err := woocommerce.ReadHealth().From(w.t.Context(), w.app.DB)
	w.must(err)
	marks := 0
	for _, id := range w.ids {
		here, there, staff := w.here(id), w.woo.Order(id), w.staffSet[id]
		var trouble woocommerce.Trouble
		if i := slices.IndexFunc(health.Troubled, func(t woocommerce.Troubled) bool { return t.ID == id }); i >= 0 {
			trouble = health.Troubled[i].Trouble
		}
		check := func(holds bool, rule string) {
			if !holds {
				w.t.Errorf("%s:\nhere %s, %d of %d\nthere %+v\ntrouble %q", rule, here.Status, here.Paid, here.Amount, there, trouble)
			}
		}
		cancelled, settled := here.Status == ledger.OrderCancelled, here.Paid > 0 && here.Paid >= here.Amount
		marks += there.Updates

		check(there.Updates <= 1, "it is marked at most once")
		check(staff.Status == "on-hold" || there.Status == staff.Status, "only an order that awaits payment is changed")
		check(len(slices.Compact(slices.Clone(there.Notes))) == len(there.Notes), "no note is repeated")
		check((trouble == woocommerce.HoldsMoney) == (cancelled && here.Paid > 0), "money on a cancelled order is reported")
		switch there.Status {
		case "on-hold":
			check(here.Code != "" && !cancelled && fmt.Sprint(here.Amount) == there.Total, "an open order is here with its total")
			check(!settled || staff.Updates == 1, "a paid order is on hold only if staff set it back")
			check(here.Owed == 0 || here.Paid == 0 || len(there.Notes) > 0 && strings.Contains(there.Notes[len(there.Notes)-1], bank.Format(here.Owed)),
				"the last note says what is owed")
		case "processing", "completed":
			check(here.Code == "" || !cancelled && fmt.Sprint(here.Amount) == there.Total, "a paid order has its total")
			check((trouble == woocommerce.PaidThere) == (here.Owed > 0), "an order that is paid only there is reported")
		case "cancelled":
			check(here.Code == "" || cancelled, "a cancelled order is cancelled here")
		default:
			check(here.Owed == 0, "an order that is gone asks for nothing")
		}
	}
	if left := w.PG.Int(w.t, `SELECT count(*) FROM tingting.task_queue WHERE lane = 'woo'`); left > 0 || marks < 5 || health.Failures > 0 {
		w.t.Errorf("%d tasks are left, %d orders were marked, %d polls failed", left, marks, health.Failures)
	}
}

func (w *week) snapshot() (text string) {
	for _, id := range w.ids {
		text += fmt.Sprintln(id, w.here(id).Version, w.woo.Order(id).Updates, len(w.woo.Order(id).Notes))
	}
	return text
}
