package bench

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
)

// reads are features that change nothing: a name, and its step as in walk.txt.
var reads = [][2]string{
	{"Today, console", "GET /console"},
	{"Today, Telegram", "telegram /homnay"},
	{"status, command", "tingting status"},
	{"To review, console", "GET /console/review"},
	{"To review, API, 100 and totals", "GET /v1/transactions?waiting=true"},
	{"Suggestions for a transfer, console", "GET /console/transactions/{money}"},
	{"Orders, console", "GET /console/orders"},
	{"Orders, console, owing, with their sum", "GET /console/orders?show=owing"},
	{"Orders, API, 100", "GET /v1/orders"},
	{"Orders, API, 1,000", "GET /v1/orders?limit=1000"},
	{"Transactions, console, today", "GET /console/transactions?from={today}"},
	{"Transactions, console, all money in", "GET /console/transactions?show=in"},
	{"The same, added up on a tap", "GET /console/transactions?show=in&totals=all"},
	{"Transactions, API, 100", "GET /v1/transactions"},
	{"Transactions, API, 1,000", "GET /v1/transactions?limit=1000"},
	{"Order search, console, a phone", "GET /console/orders?q={phone}"},
	{"Order search, console, a common name", "GET /console/orders?q=nguyen"},
	{"Order search, console, an unfinished common name", "GET /console/orders?q=ng"},
	{"Order search, console, three digits", "GET /console/orders?q=001"},
	{"Order search, API, a phone", "GET /v1/orders?q={phone}"},
	{"Order search, API, a common name", "GET /v1/orders?q=nguyen+thi+lan"},
	{"Transaction search, console, a reference", "GET /console/transactions?q={bank_reference}"},
	{"Transaction search, console, a word in every memo", "GET /console/transactions?q=mbvcb"},
	{"Transaction search, API, a reference", "GET /v1/transactions?q={bank_reference}"},
	{"Transaction search, API, an amount", "GET /v1/transactions?q=300000"},
	{"Event feed, API, 100", "GET /v1/events"},
	{"Event feed, API, 1,000", "GET /v1/events?limit=1000"},
	{"Event feed, API, a type that never came", "GET /v1/events?type=custom.never"},
	{"Export, console, CSV, a day", "GET /console/export?format=csv&from={today}"},
	{"Export, console, .xlsx, a day", "GET /console/export?format=xlsx&from={today}"},
	{"Export, console, .xlsx, a month", "GET /console/export?format=xlsx&from={last_month}"},
	{"Export, API, CSV, a month", "GET /v1/export?format=csv&from={last_month}"},
	{"Export, API, .xlsx, a month", "GET /v1/export?format=xlsx&from={last_month}"},
	{"Export, command, CSV, a year", "tingting export -o year.csv --from {last_year}"},
	{"Export, command, .xlsx, a year", "tingting export -o year.xlsx --from {last_year}"},
	{"Export of orders, console, .xlsx, a day", "GET /console/orders/export?format=xlsx&from={today}"},
	{"Export of orders, command, CSV, a month", "tingting orders export -o orders.csv --from {last_month}"},
	{"Zalo token, API", "GET /v1/zalo/{oa}/token"},
	{"Zalo proxy, API", "GET /v1/zalo/{oa}/proxy/v2.0/oa/getoa"},
	{"Rules, console", "GET /console/rules"},
	{"Rule preview, API", "POST /v1/rules/large/preview"},
	{"Rule preview, command", "tingting rules preview large"},
	{"Runs, console, needing a person", "GET /console/rules/runs"},
	{"Runs, API, 1,000", "GET /v1/runs?limit=1000"},
	{"Runs, API, failed", "GET /v1/runs?status=failed"},
}

// stopwatch prints the table's rows.
type stopwatch struct {
	*busyShop
	server visitor
}

// features times each feature through `tingting serve` and the commands.
func (s *busyShop) features(t *testing.T) {
	server, _ := s.idleServer(t)
	w := stopwatch{s, server.logIn(t)}
	say(t, "| Feature | ms | Round trips |")
	for _, read := range reads {
		step := s.fill(t, read[1])
		w.time(t, read[0], rounds, func() { s.take(t, w.server, step) })
	}
	w.splits(t)
	w.pasting(t)
	w.labelling(t)
	w.hooks(t)
	w.arrears(t)
	w.monthlyBills(t)
	w.rules(t)
	w.imports(t)
}

// time prints the median of some runs. Slow work runs once.
func (w stopwatch) time(t *testing.T, feature string, runs int, work func()) {
	var times []time.Duration
	var trips []int
	for len(times) < runs && (len(times) == 0 || times[0] < time.Second) {
		w.line.Trips()
		w.db.explained(t, feature, func() { times = append(times, timed(work)) })
		trips = append(trips, len(w.line.Trips()))
	}
	say(t, "| %s | %.0f | %d |", feature, milliseconds(percentile(times, 50)), slices.Min(trips))
}

func (w stopwatch) splits(t *testing.T) {
	for _, n := range []int{2, 200} {
		shares := sample(n, func() ledger.Allocation {
			return ledger.Allocation{OrderCode: w.create(t, w.newOrder()).Code, Amount: 10_000}
		})
		form := url.Values{"version": {"2"}, "save": {"1"}}
		for _, share := range shares {
			form.Add("order", share.OrderCode)
			form.Add("order_version", "1")
			form.Add("share", "10k")
		}
		for _, way := range [][3]string{
			{"console", "/console/transactions/%d/split", form.Encode()},
			{"API", "/v1/transactions/%d/assign", `{"allocations":` + encode(t, shares) + "}"},
		} {
			path := fmt.Sprintf(way[1], w.money(t, "chuyen tien", int64(n)*10_000))
			w.settle(t)
			w.awaitSilence(t)
			w.time(t, fmt.Sprintf("Split, %s, %d orders", way[0], n), 1, func() { w.server.visit(t, "POST "+path+" "+way[2]) })
		}
	}
	w.settle(t)
}

func (w stopwatch) rules(t *testing.T) {
	var file strings.Builder
	for i := range 50 {
		fmt.Fprintf(&file, "- {name: over-%d, when: order.settled, if: order.amount > %d, do: [{telegram: {text: '{{ order.code }}'}}]}\n", i, 1_900_000+i*10_000)
	}
	pay := func(rules string) {
		payments := w.unpaid(t, 100)
		w.awaitSilence(t)
		before := w.zaloSent()
		w.time(t, "100 payments until each has its Zalo message, "+rules, 1, func() {
			must(t, spread(8, payments, w.server.pay))
			pgtest.Eventually(t, "every receipt is sent", func() bool { return w.zaloSent() == before+len(payments) })
		})
		w.settle(t)
	}
	pay("a few rules")
	w.time(t, "Rule saved, API", 1, func() {
		w.server.visit(t, `PUT /v1/rules/one {"when":"order.due","if":"order.owed > 0","do":[{"telegram":{"text":"{{ order.code }}"}}]}`)
	})
	w.time(t, "50 rules saved, command", 1, func() { w.run(t, file.String(), "rules", "apply", "-") })
	pay("50 more rules")
}

func (w stopwatch) zaloSent() int { return len(w.zalo.Sent()) }

func (w stopwatch) imports(t *testing.T) {
	for _, rows := range []int{300, 20_000} {
		before := w.db.Int(t, "SELECT count(*) FROM tingting.orders")
		file, page := w.ordersFile(t, rows, spreadsheet.XLSX), []byte(nil)
		w.time(t, fmt.Sprintf("Import's preview, console, .xlsx, %d rows", rows), 1, func() {
			page = w.server.upload(t, "/console/orders/import", url.Values{}, file)
		})
		w.time(t, fmt.Sprintf("Import, console, .xlsx, %d rows", rows), 1, func() {
			w.server.upload(t, "/console/orders/import/confirm", hiddenFields(page), nil)
		})
		w.time(t, fmt.Sprintf("Its events dispatched, %d rows", rows), 1, func() { w.db.awaitNoWork(t) })

		must(t, os.WriteFile(filepath.Join(w.Dir, "orders.csv"), w.ordersFile(t, rows, spreadsheet.CSV), 0o600))
		command := func() { w.run(t, "", "orders", "import", "orders.csv") }
		w.time(t, fmt.Sprintf("Import, command, CSV, %d rows", rows), 1, command)
		w.settle(t)
		w.time(t, fmt.Sprintf("The same file again, command, %d rows", rows), 1, command)
		w.db.expect(t, int(before)+2*rows, "tingting.orders")
	}
}

func (s *shop) ordersFile(t *testing.T, rows int, format spreadsheet.Format) []byte {
	var file bytes.Buffer
	sheet := spreadsheet.NewWriter(&file, format, []string{"Mã đơn", "Tổng tiền", "Nội dung", "Tên khách", "SĐT"})
	for range rows {
		o, text := s.newOrder(), spreadsheet.Text
		must(t, sheet.Write(text(o.Reference), spreadsheet.Number(o.Amount), text(o.Title), text(o.Customer.Name), text(o.Customer.Phone)))
	}
	must(t, sheet.Close())
	return file.Bytes()
}
