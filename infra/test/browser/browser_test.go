// Package browser_test uses the console and the pay page in headless Chromium, as people do.
package browser_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/test/chromium"
)

// patience only ends a test that has failed: it is no measure of speed.
const patience = 2 * time.Minute

// tab is a browser of its own, with the screen of a phone.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab { return tab{t, chromium.NewPhone(t)} }

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v\n%s", err, b.text())
	}
}

func (b tab) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

func (b tab) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// follow taps something that leads to another page, and waits for that page.
func (b tab) follow(selector string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.settle()
	if _, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector))); err != nil {
		b.t.Fatalf("following %s: %v\n%s", selector, err, b.text())
	}
}

// settle waits until a page that follows an act takes taps again.
func (b tab) settle() {
	b.t.Helper()
	b.await(`!document.body.matches('.after-act') || getComputedStyle(document.body, '::after').visibility === 'hidden'`)
}

func (b tab) login(password string) {
	b.t.Helper()
	b.fill("[name=password]", password)
	b.follow("button.primary")
}

// text is what the page shows, or nothing while it is being replaced.
func (b tab) text() string {
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	return text
}

func (b tab) sees(text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// await waits until a script is true, through any reload.
func (b tab) await(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.readyState === 'complete' && ("+script+")")); holds {
			return
		}
	}
	b.t.Fatalf("gave up waiting for %s on:\n%s", script, b.text())
}

// tap is for what stays on the same page.
func (b tab) tap(selector string) {
	b.t.Helper()
	b.settle()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func eval[T any](b tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
