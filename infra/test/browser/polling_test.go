package browser_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

// ownClock gives a page a clock and a visibility that the test turns. pass
// returns how many requests the page made in those minutes. hold makes the page
// ask once, and keeps the answer back until the function that it returns is called.
const ownClock = `
	let now = Date.now(), timers = new Map(), lastTimer = 0, asked = 0, hidden = false;
	Date.now = () => now;
	window.setTimeout = (run, delay) => (timers.set(++lastTimer, {run, at: now + delay}), lastTimer);
	window.clearTimeout = (id) => timers.delete(id);
	const realFetch = fetch;
	window.fetch = (url, options) => {
		const reply = window.offline ? Promise.reject(new Error("offline")) : realFetch(url, options);
		asked++;
		window.patient = (window.patient ?? 0) + (options.headers.Prefer ? 1 : 0);
		return Promise.allSettled([reply, window.held]).then(() => reply);
	};
	window.hold = () => {
		const {promise, resolve} = Promise.withResolvers(), [timer] = timers.values();
		window.held = promise;
		const shown = timer.run();
		window.held = null;
		return () => (resolve(), shown);
	};
	Object.defineProperty(document, 'hidden', {get: () => hidden});
	window.pass = async (minutes, visible) => {
		asked = 0;
		if (hidden === visible) {
			hidden = !visible;
			document.dispatchEvent(new Event('visibilitychange'));
		}
		for (const end = now + minutes * 60000; now < end; now += 1000) {
			for (const [id, timer] of [...timers]) if (timer.at <= now && timers.delete(id)) await timer.run();
		}
		return asked;
	};`

func (b tab) ownClock() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "{" + ownClock + "}"})
	must(b.t, err)
}

// unpaidPage opens the pay page of a new order, on a clock that the test turns.
func unpaidPage(t *testing.T) tab {
	t.Helper()
	r := rig.New(t, pgtest.New(t))
	r.Start(t)
	b := newTab(t)
	b.ownClock()
	b.open(r.NewOrder(t, `{"reference":"forgotten","amount":250000}`).PayURL)
	return b
}

// comeBack returns to a hidden tab, which may then reload.
func (b tab) comeBack() { eval[bool](b, "pass(0, true), true") }

const qrIsCovered = `getComputedStyle(document.querySelector('.qr')).filter !== 'none'`

func TestThePayPageAsksOnlyWhileSomebodyLooksAndSaysWhenItStops(t *testing.T) {
	b := unpaidPage(t)
	for _, spell := range []struct {
		script string
		asks   bool
	}{{"pass(1, true)", true}, {"pass(12, false)", false}, {"pass(15.5, true)", true}, {"pass(30, true)", false}} {
		if asked := eval[int](b, spell.script); asked > 0 != spell.asks {
			t.Errorf("%s: the page asked %d times", spell.script, asked)
		}
	}
	if patient := eval[int](b, "window.patient"); patient != 1 {
		t.Errorf("%d questions would wait for the database to wake, want the one after the pause", patient)
	}
	b.sees("đã ngừng tự cập nhật")
	b.await(qrIsCovered)

	b.tap("h1")
	b.sees("Trang sẽ tự cập nhật")
	b.await("!(" + qrIsCovered + ")")
	eval[int](b, "window.offline = true, pass(0.1, true)")
	b.sees("Mất kết nối")
}

func TestALateAnswerDoesNotHideANewerOne(t *testing.T) {
	b := unpaidPage(t)
	for _, c := range []struct{ script, shows string }{
		{"window.late = hold(), window.offline = true, pass(0.1, true).then(late)", "Mất kết nối"},
		{"window.late = hold(), window.offline = false, pass(0.1, true).then(late)", "Trang sẽ tự cập nhật"},
	} {
		if text := eval[string](b, c.script+".then(() => document.body.innerText)"); !strings.Contains(text, c.shows) {
			t.Errorf("after %s the page shows:\n%s", c.script, text)
		}
	}
}

func TestATabThatComesBackAfterAnHourShowsWhatIsTrueNow(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	a := r.Start(t)
	b := newTab(t)
	b.ownClock()
	away := func(meanwhile func()) {
		eval[int](b, "pass(60, false)")
		meanwhile()
		r.Settle(t)
		b.comeBack()
	}
	order := r.NewOrder(t, `{"reference":"vest","amount":250000}`)
	b.open(order.PayURL)
	away(func() { r.Pay(t, standin.Payment{ID: 1, Amount: 250_000, Memo: order.Code}) })
	b.sees("Đã nhận thanh toán")
	away(func() { r.Call(t, http.MethodPatch, "/v1/orders/"+order.Code, `{"amount":400000}`) })
	b.sees("150.000đ")
	away(func() { r.Call(t, http.MethodPost, "/v1/orders/"+order.Code+"/cancel", "") })
	b.sees("Đơn đã huỷ")
	b.await(`!document.querySelector('.qr')`)

	b.open(r.URL + "/console")
	b.login(a.Settings.AdminPassword)
	away(func() { r.Pay(t, standin.Payment{ID: 2, Amount: 77_000, Memo: "tien keo"}) })
	b.sees("tien keo")
}
