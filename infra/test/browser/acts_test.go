package browser_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

// openShop starts a shop, and logs its owner in on the page at path.
func openShop(t *testing.T, path string) (*rig.Rig, tab) {
	r := rig.New(t, pgtest.New(t))
	a := r.Start(t)
	b := newTab(t)
	b.open(r.URL + path)
	b.login(a.Settings.AdminPassword)
	return r, b
}

// invite returns the browser of a new member of staff.
func (b tab) invite(r *rig.Rig, name string) tab {
	b.t.Helper()
	b.open(r.URL + "/console/people")
	b.fill("[name=person_name]", name)
	b.follow("#invite button")
	colleague := newTab(b.t)
	colleague.open(eval[string](b, `document.querySelector('#invitation').value`))
	colleague.follow("#join")
	return colleague
}

// holdAnimations keeps the moment after an act from passing, however slow the machine is.
func (b tab) holdAnimations(held bool) {
	rate := map[bool]float64{true: 0, false: 1}[held]
	_, err := chromedp.Call(b.ctx, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate})
	must(b.t, err)
}

func TestADoubleTapSettlesOneCardAndItsConfirmationShowsOnce(t *testing.T) {
	r, b := openShop(t, "/console")
	for id := range int64(10) {
		r.Pay(t, standin.Payment{ID: id + 1, Amount: 10_000 * (id + 1), Memo: "khong ro"})
	}
	r.Settle(t)
	b.open(r.URL + "/console/review")
	ignored := func() int64 {
		return r.PG.Int(t, `SELECT count(*) FROM tingting.transactions WHERE status = 'ignored'`)
	}
	// The first act puts a confirmation on the page, so that the next card will take the very place of the tapped one.
	const ignore = `button[formaction$=ignore]`
	b.follow(ignore)
	b.settle()
	spot := eval[[]float64](b, `{
		const button = document.querySelectorAll('`+ignore+`')[4];
		button.scrollIntoView({block: 'center'});
		const box = button.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2, scrollY] }`)

	b.holdAnimations(true)
	_, err := chromedp.RunResponse(b.ctx, chromedp.MouseClickXY(spot[0], spot[1]))
	must(t, err)
	b.await(fmt.Sprintf(`Math.abs(scrollY - %v) < 2 && document.elementsFromPoint(%v, %v).some(e => e.matches('%s'))`, spot[2], spot[0], spot[1], ignore))
	b.do(chromedp.MouseClickXY(spot[0], spot[1]))
	if sending := eval[bool](b, `!!document.querySelector('.sending')`); sending || ignored() != 2 {
		t.Fatalf("two acts and a second tap ignored %d transfers; another is on its way: %t", ignored(), sending)
	}
	b.holdAnimations(false)

	const confirmed = `!!document.querySelector('.confirmation')`
	b.await(confirmed + ` && document.querySelector('.confirmation').getBoundingClientRect().top >= 0`)
	b.follow(`.tabs a[href="/console/orders"]`)
	eval[bool](b, "history.back(), true")
	b.await(`location.pathname === '/console/review' && !` + confirmed)
	b.follow(ignore)
	b.await(confirmed)
	b.do(chromedp.Reload())
	b.await("!" + confirmed)
}

func TestALoginThatEndsUnderAFormLosesNothingThatWasTyped(t *testing.T) {
	r, b := openShop(t, "/console/orders/new")
	b.fill("[name=amount]", "450k")
	r.PG.Exec(t, `DELETE FROM tingting.logins`)
	b.follow("#new-order button.primary")
	b.sees("chưa được lưu")
	b.login(r.Settings["TINGTING_ADMIN_PASSWORD"])
	b.follow("#new-order button.primary")
	b.sees("450.000đ")
}

func TestTwoPeopleOnOneOrderBookItsCashOnce(t *testing.T) {
	r, owner := openShop(t, "/console")
	lan := owner.invite(r, "Lan")
	code := r.NewOrder(t, `{"reference":"vest","amount":600000}`).Code
	for _, b := range []tab{owner, lan} {
		b.open(r.URL + "/console/orders/" + code)
		b.tap("#cash summary")
	}
	lan.follow("#cash button")
	owner.sees("vừa thay đổi")
	owner.follow("#cash button")
	owner.await(`!!document.querySelector('[role=alert]')`)
	owner.sees("Lan")
	if order := r.Order(t, code); order.Paid != 600_000 {
		t.Errorf("the order has been paid %d", order.Paid)
	}
	owner.do(chromedp.Reload())
	owner.await(`!document.querySelector('[role=alert]')`)
}
