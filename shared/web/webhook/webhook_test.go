package webhook_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
)

// road is one way in which a gateway can report a payment.
type road struct {
	gateway string
	report  func(standin.Payment) standin.Webhook
}

var roads = []road{
	{"sepay", bySePay.Webhook},
	{"sepay", bySePay.FormWebhook},
	{"sepay/", (&standin.SePay{HMACSecret: "sepay-secret"}).MultipartWebhook},
	{"casso", func(p standin.Payment) standin.Webhook { return byCasso.WebhookV1(p) }},
	{"casso", byCasso.WebhookV2},
	{"payos", func(p standin.Payment) standin.Webhook { return byPayOS.Webhook(p.ID, p) }},
}

func TestTwentyCopiesAtOnceAreOneTransactionOneCreditAndOneNotice(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	var copies sync.WaitGroup
	for i, road := range roads {
		code := s.order(fmt.Sprint("order ", i), 500_000)
		call := road.report(standin.Payment{ID: int64(i + 1), Amount: 200_000, Memo: "đặt cọc\x00" + strings.ToLower(code) + "\r\n"})
		for range 20 {
			copies.Go(func() { s.accept(road.gateway, call) })
		}
	}
	copies.Wait()
	s.drain()
	for _, rows := range []string{`transactions`, `orders WHERE paid = 200000`} {
		s.has(int64(len(roads)), rows)
	}
	s.announced(len(roads), "+200.000đ")
}

func TestOneTransferOnEveryRoadAtOnceIsBookedOnce(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	payment := standin.Payment{ID: 7, Amount: 200_000, Memo: s.order("order", 500_000)}
	var copies sync.WaitGroup
	for _, road := range slices.Repeat(roads, 4) {
		copies.Go(func() { s.accept(road.gateway, road.report(payment)) })
	}
	copies.Wait()
	s.drain()
	s.has(4, `sightings`)
	for _, rows := range []string{`transactions`, `orders WHERE paid = 200000`} {
		s.has(1, rows)
	}
	s.announced(1, "+200.000đ")
}

func TestARefusedCallNeverTouchesTheDatabase(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	withoutPayOS := openShop(t, s.Database, func(values config.Values, _ *app.Host) { delete(values, "TINGTING_PAYOS_CHECKSUM_KEY") })
	payment := standin.Payment{ID: 1, Amount: 1000}

	s.expect("sepay", (&standin.SePay{APIKey: "casso-token"}).Webhook(payment), 401, "not_authentic")
	s.expect("sepay", (&standin.SePay{HMACSecret: "wrong"}).Webhook(payment), 401, "not_authentic")
	s.expect("casso", (&standin.Casso{SecureToken: "wrong"}).WebhookV1(payment), 401, "not_authentic")
	s.expect("casso", (&standin.Casso{HMACSecret: "wrong"}).WebhookV2(payment), 401, "not_authentic")
	s.expect("casso", bySePay.Webhook(payment), 401, "not_authentic")
	s.expect("payos", (&standin.PayOS{ChecksumKey: "wrong"}).Webhook(1, payment), 401, "not_authentic")
	s.expect("payos", standin.Webhook{Header: bySePay.Ping().Header, Body: []byte(`{"data":`)}, 401, "not valid JSON")
	s.expect("momo", bySePay.Webhook(payment), 404, "unknown_route")
	withoutPayOS.expect("payos", (&standin.PayOS{}).Webhook(1, payment), 404, "gateway_off")
	s.expect("sepay", bySePay.Webhook(standin.Payment{ID: 1, Amount: 1000, Memo: strings.Repeat("x", 1<<19)}), 413, "1 MiB")

	if used := s.app.DB.Stat().NewConnsCount() + withoutPayOS.app.DB.Stat().NewConnsCount(); used != 0 || s.wakes.Load() != 0 || len(s.spooled()) != 0 {
		t.Errorf("%d uses of the database and %d wakes", used, s.wakes.Load())
	}
}

func TestAnAuthenticBodyThatCannotBeReadIsKeptOnceAndRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	for amount, cause := range map[string]string{
		"\xff\x00": "not valid JSON", "{}": "wrong type", "-1000": "negative", "1e30": "too large",
	} {
		call := bySePay.Webhook(standin.Payment{ID: 1, Amount: 1000})
		call.Body = bytes.Replace(call.Body, []byte(`Amount":1000`), []byte(`Amount":`+amount), 1)
		s.expect("sepay", call, 400, cause)
		s.expect("sepay", call, 400, cause)
		if kept := s.Strings(t, `SELECT reason FROM tingting.unreadable_bodies WHERE body = $1`, call.Body); len(kept) != 1 || !strings.Contains(kept[0], cause) {
			t.Errorf("kept %q, want %q once", kept, cause)
		}
	}
	s.has(0, `transactions`)
}

func TestACassoBatchIsAcknowledgedOnceEveryItemIsBookedOrKept(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	s.accept("casso", byCasso.WebhookV1(
		standin.Payment{ID: 1, Amount: 1000}, standin.Payment{ID: 2, Amount: 1 << 60}, standin.Payment{ID: 3, Amount: -3000}))
	s.has(2, `transactions`)
	s.has(1, `unreadable_bodies WHERE reason LIKE 'amount is too large%'`)
}

func TestATestCallIsConfirmedAndIsNeverMoney(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	s.accept("sepay", bySePay.Ping())
	s.accept("casso", byCasso.Ping())
	s.accept("payos", byPayOS.Ping())
	s.has(0, `transactions`)
	s.drain()
	s.announced(3, "test")
	if s.wakes.Load() != 3 {
		t.Errorf("%d wakes, want 3", s.wakes.Load())
	}
}

func TestARepeatWakesTheDrainerOnlyWhileItsMoneyWaits(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	call := bySePay.Webhook(standin.Payment{ID: 1, Amount: 1000})
	s.accept("sepay", call)
	s.accept("sepay", call)
	s.drain()
	s.accept("sepay", call)
	if s.wakes.Load() != 2 {
		t.Errorf("%d wakes, want 2", s.wakes.Load())
	}
}

func TestAWakeComesAfterTheCommit(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	committed := make(chan int64, 1)
	s := openShop(t, db, func(_ config.Values, host *app.Host) {
		host.WakeDrainer = func(context.Context) {
			committed <- db.Int(t, `SELECT count(*) FROM tingting.transactions`)
		}
	})
	s.accept("casso", byCasso.WebhookV2(standin.Payment{ID: 1, Amount: 1000}))
	if got := <-committed; got != 1 {
		t.Errorf("the wake saw %d transactions", got)
	}
}
