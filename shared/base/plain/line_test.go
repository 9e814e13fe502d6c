package plain_test

import (
	"testing"

	"github.com/tingting/tingting/shared/base/plain"
)

// A space before it makes Line take a text apart.
func TestLineLeavesAloneOnlyWhatItWouldNotChange(t *testing.T) {
	t.Parallel()
	for r := range rune(0x2200) {
		for _, text := range []string{"a" + string(r) + "b", "a " + string(r), string(r) + "\xff"} {
			if got, want := plain.Line(text), plain.Line(" "+text); got != want {
				t.Errorf("%q gives %q, want %q", text, got, want)
			}
		}
	}
}
