package browser_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/config"
)

var (
	screenshots = flag.String("screenshots", "", "a folder in which to save every page, light and dark")
	language    = flag.String("language", "vi", "of the pages that are toured")
)

func TestEveryPageFitsAPhoneAndADesktop(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	maps.Copy(r.Settings, config.Values{
		"TINGTING_LANGUAGE": *language, "TINGTING_SHOP_NAME": "Tiệm may Ngọc Lan", "TINGTING_BANK_HOLDER": "TRAN NGOC LAN",
		"TINGTING_OTHER_ACCOUNTS": "VCB:0011223344",
	})
	r.AddWoo()
	a := r.Start(t)
	b := newTab(t)
	b.open(r.URL + "/console")
	b.inspect("empty-login")
	b.login(a.Settings.AdminPassword)

	pages := map[string]string{"today": "/console", "new": "/console/orders/new"}
	for _, path := range []string{
		"orders", "orders/import", "orders/export", "transactions", "review", "review/many", "counter", "more", "alerts", "queue", "zalo", "rules", "rules/runs", "woocommerce", "people", "me",
	} {
		pages[strings.ReplaceAll(path, "/", "-")] = "/console/" + path
	}
	tour := func(state string, pages map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(pages)) {
			b.open(r.URL + pages[name])
			b.inspect(state + "-" + name)
		}
	}
	tour("empty", pages)
	for _, name := range []string{"new", "counter", "more", "me", "orders-import"} {
		delete(pages, name) // they look the same in a busy shop
	}
	b.open(r.URL + pages["woocommerce"])
	b.follow("main button.primary")
	maps.Copy(pages, automate(t, r))
	maps.Copy(pages, trade(t, r, a))
	maps.Copy(pages, hire(t, a))
	tour("full", pages)
	b.tourActs(r, pages)
	tour("trouble", breakDown(t, r, a))
}

// tourActs inspects the pages that only a tap leads to.
func (b tab) tourActs(r *rig.Rig, pages map[string]string) {
	b.open(r.URL + pages["order-deposited"])
	eval[bool](b, `document.querySelectorAll('details').forEach(d => d.open = true), true`)
	b.inspect("act-forms")
	b.fill("[name=cash_note]", "thu tại quầy")
	r.Call(b.t, http.MethodPatch, strings.Replace(pages["order-deposited"], "/console", "/v1", 1), `{"amount":2100000}`)
	b.follow("#cash button")
	b.inspect("act-changed")

	b.open(r.URL + pages["order-overpaid"])
	b.follow("#move-excess")
	b.fill("[name=q]", "Khoa")
	b.follow("#find")
	b.inspect("act-split")
	b.wantOnFirstScreen("[name=save]")

	b.open(r.URL + pages["order-cancelled"])
	b.follow("#reopen")
	b.follow("#undo")
	b.inspect("act-undone")

	var waybills []string
	for i := range 8 {
		waybills = append(waybills, fmt.Sprint("GHN80000", i))
		r.NewOrder(b.t, fmt.Sprintf(`{"reference":%q,"title":"Áo thun","amount":400000}`, waybills[i]))
	}
	r.Pay(b.t, standin.Payment{ID: 2000, Amount: 2_960_000, Memo: "GHN tra COD", At: time.Now()})
	r.Settle(b.t)
	b.open(fmt.Sprint(r.URL, "/console/transactions/", r.PG.Int(b.t, `SELECT max(id) FROM tingting.transactions`), "?q=GHN800001"))
	b.inspect("act-too-much")
	b.follow("#split")
	b.fill("[name=q]", strings.Join(waybills, " ")+" GHN999999")
	b.follow("#find")
	b.inspect("act-pasted")
	b.follow("#add-all")
	b.inspect("act-short")
	b.follow("#fees")
	b.inspect("act-fees")
	b.wantOnFirstScreen("[name=save]")
	b.follow("[name=save]")
	b.follow("#its-orders a")
	b.inspect("act-paid-with-fee")
	b.open(r.URL + "/console/orders?show=owing")
	b.inspect("act-owing")

	b.open(r.URL + "/console/review/many")
	b.tap(".pick")
	b.await(`document.querySelector('[data-ticked]').textContent === '1'`)
	b.wantOnFirstScreen("[value=sale]")

	b.open(r.URL + "/console/orders/new")
	b.fill("[name=amount]", "500k")
	b.fill("[name=title]", "Chị Lan, áo dài đỏ may đo, lấy trước Tết")
	b.follow("#new-order button")
	b.inspect("act-created")
	b.wantOnFirstScreen("[data-share]")

	b.open(r.URL + "/console/review")
	b.follow(".candidate .primary")
	b.inspect("act-assigned")

	b.open(r.URL + "/console/orders/new")
	b.fill("[name=amount]", "1.500.00")
	b.tap(".folded summary")
	b.fill("[name=name]", "Hoàng Yến")
	b.follow("#new-order button")
	b.inspect("act-refused")

	file := filepath.Join(b.t.TempDir(), "tháng 3.csv")
	must(b.t, os.WriteFile(file, []byte("Mã đơn,Tên khách,Số tiền,Hạn\nHP-1,Nguyễn Minh An,1.500.000,5/3/2099\nHP-2,Trần Gia Bình,1.200.000,5/3/2099\n"), 0o600))
	b.open(r.URL + "/console/orders/import")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}))
	b.follow("#upload button")
	b.inspect("act-import")
}

// wantOnFirstScreen checks that a button needs no scrolling in what a small phone's browser leaves of its screen.
func (b tab) wantOnFirstScreen(selector string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(390, 620))
	if !eval[bool](b, fmt.Sprintf(`scrollTo(0, 0), document.querySelector(%q).getBoundingClientRect().bottom <= document.querySelector('.tabs').offsetTop`, selector)) {
		b.t.Errorf("%s is below the first screen of:\n%s", selector, b.text())
	}
	b.do(chromedp.EmulateViewport(390, 800))
}

// inspect checks the open page at both widths, and saves it if asked to.
func (b tab) inspect(name string) {
	b.t.Helper()
	if eval[bool](b, `performance.getEntriesByType('navigation')[0].responseStatus >= 500 || document.body.textContent.includes('%!')`) {
		b.t.Errorf("%s failed:\n%s", name, b.text())
	}
	for _, width := range []int64{1280, 390} {
		b.do(chromedp.EmulateViewport(width, 800))
		if wide := eval[int64](b, "document.documentElement.scrollWidth"); wide > width {
			b.t.Errorf("%s is %d pixels wide on a screen of %d", name, wide, width)
		}
		small := eval[[]string](b, `[...document.querySelectorAll('button, .button, input, select, summary, nav a')]
			.filter(e => e.checkVisibility() && (e.closest('.tick, .pick') ?? e).offsetHeight < 44).map(e => e.outerHTML)`)
		if len(small) > 0 {
			b.t.Errorf("%s has controls too small for a thumb: %v", name, small)
		}
		if *screenshots != "" {
			b.do(chromedp.EmulateViewport(width, min(eval[int64](b, "document.documentElement.scrollHeight"), 2400)))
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
