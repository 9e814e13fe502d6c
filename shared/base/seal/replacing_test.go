package seal_test

import (
	"errors"
	"testing"

	"github.com/tingting/tingting/shared/base/seal"
)

func TestAReplacedKeyOpensAndVerifiesButNoLongerSealsOrSigns(t *testing.T) {
	t.Parallel()
	old, next := seal.NewKey(), seal.NewKey()
	both := next.Replacing(old)
	for _, key := range []seal.Key{old, next} {
		if opened, err := both.Open(key.Seal("secret", "place"), "place"); err != nil || opened != "secret" {
			t.Errorf("got %q, %v", opened, err)
		}
		if !both.Signer("link", 16).Verify("a", key.Signer("link", 16).Sign("a")) {
			t.Error("a signature is refused")
		}
	}
	if _, err := next.Open(both.Seal("secret")); err != nil || both.Signer("link", 16).Sign("a") != next.Signer("link", 16).Sign("a") {
		t.Errorf("the old key is still used: %v", err)
	}
	stranger := seal.NewKey()
	if _, err := both.Open(stranger.Seal("secret")); !errors.Is(err, seal.ErrWrongKey) || both.Signer("link", 16).Verify("a", stranger.Signer("link", 16).Sign("a")) {
		t.Errorf("a third key works: %v", err)
	}
	if same := next.Replacing(next); same.SealedWithOld(same.Seal("secret")) {
		t.Error("a key that replaces itself counts as old")
	}
}
