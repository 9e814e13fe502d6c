package ledger_test

import (
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestAReferenceHasOneCodeForEachKeyUnlessThatIsTaken(t *testing.T) {
	t.Parallel()
	key := seal.NewKey()
	booksWith := func(key seal.Key) *ledger.Ledger {
		return ledger.New(pgtest.New(t).DB, ledger.Options{Codes: key.Signer("codes", 16)})
	}
	create := func(books *ledger.Ledger, reference, code string) string {
		t.Helper()
		order, _, err := books.CreateOrder(t.Context(), ledger.Actor{}, ledger.NewOrder{Reference: reference, Code: code, Amount: 100_000})
		if err != nil {
			t.Fatal(err)
		}
		return order.Code
	}
	lost, restored := booksWith(key), booksWith(key)
	first, second := create(lost, "first", ""), create(lost, "second", "")
	if again := create(restored, "first", ""); again != first || first == second {
		t.Errorf("%s is made again as %s, and another order is %s", first, again, second)
	}
	if create(booksWith(seal.NewKey()), "first", "") == first {
		t.Error("a stranger can work out a code from its reference")
	}
	create(restored, "in the way", second)
	if other := create(restored, "second", ""); other == second || create(restored, "second", "") != other {
		t.Errorf("with %s taken, the order is %s, or its repeat another", second, other)
	}
}

func TestEverySpellingOfACustomersReferenceHasOneCode(t *testing.T) {
	t.Parallel()
	options := ledger.Options{Codes: seal.NewKey().Signer("codes", 16)}
	var codes []string
	for _, reference := range []string{"HS21", "hs-21"} {
		customer, _, err := ledger.New(pgtest.New(t).DB, options).CreateCustomer(t.Context(), ledger.Actor{}, ledger.NewCustomer{Reference: reference})
		if err != nil {
			t.Fatal(err)
		}
		codes = append(codes, customer.Code)
	}
	if codes[0] != codes[1] {
		t.Errorf("%s is made again as %s", codes[0], codes[1])
	}
}
