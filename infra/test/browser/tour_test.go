package browser_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
)

var (
	screenshots = flag.String("screenshots", "", "a folder in which to save every page, light and dark")
	language    = flag.String("language", "vi", "of the pages that are toured")
)

func TestEveryPageFitsAPhoneAndADesktop(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = *language
	a := r.Start(t)
	b := newTab(t)
	b.open(r.URL + "/console")
	b.inspect("empty-login")
	b.login(a.Settings.AdminPassword)

	pages := map[string]string{"today": "/console", "new": "/console/orders/new"}
	for _, name := range []string{"orders", "transactions", "review", "alerts", "queue", "zalo"} {
		pages[name] = "/console/" + name
	}
	tour := func(state string) {
		for _, name := range slices.Sorted(maps.Keys(pages)) {
			b.open(r.URL + pages[name])
			b.inspect(state + "-" + name)
		}
	}
	tour("empty")
	maps.Copy(pages, trade(t, r, a))
	tour("full")

	maps.Copy(pages, breakDown(t, r, a))
	maps.DeleteFunc(pages, func(name, _ string) bool {
		return !slices.Contains([]string{"today", "alerts", "queue", "zalo", "missing", "bad-link", "days", "long"}, name)
	})
	tour("trouble")
	b.open(r.URL + "/console/orders/new")
	b.fill("[name=amount]", "1.500.00")
	b.follow("#new-order button")
	b.inspect("trouble-new")
}

// inspect checks the open page at both widths, and saves it if asked to.
func (b tab) inspect(name string) {
	b.t.Helper()
	for _, width := range []int64{1280, 390} {
		b.do(chromedp.EmulateViewport(width, 800))
		if wide := eval[int64](b, "document.documentElement.scrollWidth"); wide > width {
			b.t.Errorf("%s is %d pixels wide on a screen of %d", name, wide, width)
		}
		small := eval[[]string](b, `[...document.querySelectorAll('button, .button, input, summary, nav a')]
			.filter(e => e.checkVisibility() && e.offsetHeight < 44).map(e => e.outerHTML)`)
		if len(small) > 0 {
			b.t.Errorf("%s has controls too small for a thumb: %v", name, small)
		}
		if *screenshots != "" {
			b.do(chromedp.EmulateViewport(width, min(eval[int64](b, "document.documentElement.scrollHeight"), 1300)))
			b.save(fmt.Sprint(name, "-", width))
		}
	}
}

func (b tab) save(name string) {
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		must(b.t, err)
		image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), image, 0o644))
	}
}

// trade gives the shop a month of business, and returns the pages that this adds.
func trade(t *testing.T, r *rig.Rig, a *app.App) map[string]string {
	var id int64
	pay := func(amount int64, memo string, at time.Time) {
		id++
		r.Pay(t, standin.Payment{ID: id, Amount: amount, Memo: memo, At: at})
	}
	order := func(reference string, amount, deposit int64) string {
		return r.NewOrder(t, fmt.Sprintf(`{"reference":%q,"amount":%d,"deposit":%d}`, reference, amount, deposit)).Code
	}
	now := time.Now()
	for day := int64(29); day > 0; day-- {
		if amount := (day*day*7%23 + 30 - day/2) * 150_000; day != 17 {
			pay(amount, order(fmt.Sprint("Web #", 1100-day), amount, 0), now.AddDate(0, 0, -int(day)))
		}
	}
	cancelled, overpaid := order("Anh Tú, vest xám", 2_400_000, 0), order("Cô Hạnh, khăn lụa", 450_000, 0)
	paid, deposited := order("Chị Mai, đầm dạ hội", 3_200_000, 1_000_000), order("Chị Lan, áo dài đỏ", 1_850_000, 500_000)
	pending := order("Anh Khoa, 2 sơ mi trắng", 1_500_000, 500_000)
	order("Bé Na, váy công chúa", 650_000, 0)
	rig.Decode[struct{}](t, r.Call(t, http.MethodPost, "/v1/orders/"+cancelled+"/cancel", ""), http.StatusOK)
	pay(-1_200_000, "Thanh toan tien vai thang nay", now)
	pay(2_400_000, cancelled+" chuyen tien vest", now)
	pay(650_000, "NGUYEN THI HOA chuyen tien vay cho be", now)
	unmatched := id
	pay(500_000, overpaid, now)
	pay(3_200_000, "MBVCB.9900000001."+paid+".CT tu 1000000001", now)
	pay(500_000, deposited+" coc ao dai", now)
	r.Settle(t)
	rig.Decode[struct{}](t, r.Call(t, http.MethodPatch, "/v1/orders/"+deposited, `{"amount":1950000}`), http.StatusOK)
	r.Zalo.AddOA(oaID, "Tiệm may Ngọc Lan")
	_, err := a.Tokens.Import(t.Context(), oaID, r.Zalo.Mint(oaID).Refresh)
	must(t, err)

	pages := map[string]string{
		"transaction-open": fmt.Sprint("/console/transactions/", unmatched), "transaction-matched": fmt.Sprint("/console/transactions/", id),
	}
	for name, code := range map[string]string{"pending": pending, "deposited": deposited, "overpaid": overpaid, "cancelled": cancelled} {
		pages["order-"+name], pages["pay-"+name] = "/console/orders/"+code, a.PayLinks.Path(code)
	}
	return pages
}

// breakDown loses the OA's chain and fails a task, and returns the pages of other mishaps.
func breakDown(t *testing.T, r *rig.Rig, a *app.App) map[string]string {
	loseChain(t, r, a)
	r.Telegram.RefuseText("Nhắc khách")
	r.PG.Exec(t, `SELECT tingting.enqueue('telegram.send', '{"text":"Nhắc khách đến thử áo lúc 15:00"}', NULL, now())`)
	a.Drainer.Wake()
	r.Settle(t)
	long := r.NewOrder(t, fmt.Sprintf(`{"reference":"%0200d","amount":9999999999999}`, 1))
	return map[string]string{
		"missing": "/console/orders/NOPE1", "bad-link": "/pay/NOPE1/x", "long": "/console/orders/" + long.Code,
		"days": "/console/transactions?from=2020-01-01&to=2020-01-31",
	}
}
