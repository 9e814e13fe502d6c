package browser_test

import (
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/woocommerce"
)

func TestWooCommercesMethodsAreTickedAndItsSnippetCopiedOnAPhone(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	r.AddWoo().Checkout(standin.WooOrder{Method: "cod", Status: "processing"})
	a := r.Start(t)
	pgtest.Eventually(t, "the first poll", func() bool { return r.PG.Int(t, `SELECT count(*) FROM tingting.woo_methods`) > 0 })
	b := newTab(t)
	b.open(r.URL + "/console/woocommerce")
	b.login(a.Settings.AdminPassword)
	b.tap("[name=method][value=cod]")
	b.follow("#methods button")
	b.inspect("woo-methods")
	if ticked := eval[int](b, "document.querySelectorAll('#methods :checked').length"); ticked != 2 {
		t.Errorf("%d methods are ticked", ticked)
	}

	// A chat app's browser has no clipboard. On one line, the snippet would be all comment.
	eval[bool](b, `Object.defineProperty(navigator, 'clipboard', {}),
		document.execCommand = () => (window.copied = document.querySelector('#copy-snippet + *').value, true), true`)
	b.tap("#copy-snippet")
	if copied := eval[string](b, "window.copied"); copied != woocommerce.Snippet {
		t.Errorf("it copies %q", copied)
	}
}
