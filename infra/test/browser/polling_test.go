package browser_test

import (
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

// ownClock gives a page a clock and a visibility that the test turns. pass
// returns how many requests the page made in those minutes.
const ownClock = `
	let now = Date.now(), timers = new Map(), lastTimer = 0, asked = 0, hidden = false;
	Date.now = () => now;
	window.setTimeout = (run, delay) => (timers.set(++lastTimer, {run, at: now + delay}), lastTimer);
	window.clearTimeout = (id) => timers.delete(id);
	const realFetch = fetch;
	window.fetch = (url) => (asked++, realFetch(url));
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

func TestThePayPageAsksOnlyWhileSeenAndForFifteenMinutes(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	r.Start(t)
	b := newTab(t)
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "{" + ownClock + "}"})
	must(t, err)
	b.open(r.NewOrder(t, `{"reference":"forgotten","amount":250000}`).PayURL)
	for _, spell := range []struct {
		script string
		asks   bool
	}{
		{"pass(1, true)", true}, {"pass(12, false)", false}, {"pass(2.1, true)", true},
		{"pass(30, true)", false}, {"pass(1, false)", false}, {"pass(1, true)", false},
	} {
		if asked := eval[int](b, spell.script); asked > 0 != spell.asks {
			t.Errorf("%s: the page asked %d times", spell.script, asked)
		}
	}
	b.sees("Kiểm tra lại")
}
