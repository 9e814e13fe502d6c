package bank_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestADecimalHasAtMost400WholeDigitsAnd30Places(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		whole, places int
		want          error
	}{{400, 30, nil}, {401, 1, bank.ErrNotNumber}, {1, 31, bank.ErrNotNumber}} {
		text := strings.Repeat("0", c.whole-1) + "5." + strings.Repeat("0", c.places)
		if _, err := bank.ParseAmount(text); !errors.Is(err, c.want) {
			t.Errorf("%d whole digits and %d places: got %v, want %v", c.whole, c.places, err, c.want)
		}
	}
}
