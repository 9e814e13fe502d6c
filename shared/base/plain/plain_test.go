package plain_test

import (
	"testing"

	"github.com/tingting/tingting/shared/base/plain"
)

func TestOutsideTextBecomesSafeText(t *testing.T) {
	for name, c := range map[string]struct{ got, want string }{
		"NUL and bad bytes":     {plain.Text("DH1\x002\xff"), "DH1 2\uFFFD"},
		"decomposed accents":    {plain.Text("co\u0323c"), "cọc"},
		"forged lines":          {plain.Line(" a\r\n\n+1đ\u202e\tb "), "a +1đ b"},
		"cut between letters":   {plain.Cut("đặt cọc", 4), "đặt…"},
		"short enough":          {plain.Cut("đặt", 3), "đặt"},
		"one secret in another": {plain.Mask("x abcdef abc", "abc", "", "abcdef"), "x [masked] [masked]"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}
