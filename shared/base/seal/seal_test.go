package seal_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/seal"
)

func TestValueOpensOnlyWithItsKeyAndInItsPlace(t *testing.T) {
	t.Parallel()
	key := seal.NewKey()
	sealed := key.Seal("the-token", "123", "refresh_token")

	if got, err := key.Open(sealed, "123", "refresh_token"); err != nil || got != "the-token" {
		t.Fatalf("Open = %q, %v", got, err)
	}
	for name, c := range map[string]struct {
		key     seal.Key
		sealed  string
		context []string
		want    error
	}{
		"another key":      {seal.NewKey(), sealed, []string{"123", "refresh_token"}, seal.ErrWrongKey},
		"another OA":       {key, sealed, []string{"124", "refresh_token"}, seal.ErrDamaged},
		"another field":    {key, sealed, []string{"123", "access_token"}, seal.ErrDamaged},
		"a moved boundary": {key, sealed, []string{"123r", "efresh_token"}, seal.ErrDamaged},
		"cut short":        {key, sealed[:len(sealed)-4], []string{"123", "refresh_token"}, seal.ErrDamaged},
		"only the prefix":  {key, key.Prefix(), []string{"123", "refresh_token"}, seal.ErrDamaged},
		"plain text":       {key, "the-token", []string{"123", "refresh_token"}, seal.ErrFormat},
		"a later version":  {key, "v2" + sealed[2:], []string{"123", "refresh_token"}, seal.ErrFormat},
	} {
		if _, err := c.key.Open(c.sealed, c.context...); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestSealingTwiceGivesDifferentText(t *testing.T) {
	t.Parallel()
	key := seal.NewKey()
	if a, b := key.Seal("same"), key.Seal("same"); a == b {
		t.Errorf("both are %s", a)
	}
}

func TestDerivedKeysAreStableAndSeparate(t *testing.T) {
	t.Parallel()
	key := seal.NewKey()
	again, err := seal.ParseKey(" " + key.Base64() + "\r\n")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(key.Derive("pay"), again.Derive("pay")) {
		t.Error("one key and purpose gave two results")
	}
	if bytes.Equal(key.Derive("pay"), key.Derive("login")) || bytes.Equal(key.Derive("pay"), seal.NewKey().Derive("pay")) {
		t.Error("another purpose or key gave the same result")
	}
}

func TestBadKeyIsRefusedWithoutBeingQuoted(t *testing.T) {
	t.Parallel()
	for input, cause := range map[string]string{"not base64!": "must be base64", "c2hvcnQ=": "not 5"} {
		_, err := seal.ParseKey(input)
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), input) {
			t.Errorf("ParseKey(%q) = %v", input, err)
		}
	}
}

func TestPrintingAKeyRevealsNothing(t *testing.T) {
	t.Parallel()
	key, err := seal.ParseKey(strings.Repeat("////", 10) + "//8=")
	if err != nil {
		t.Fatal(err)
	}
	holder := struct{ key seal.Key }{key}
	if out := fmt.Sprintf("%v %+v %#v", key, holder, holder); strings.Contains(out, "255 255") || strings.Contains(out, "0xff,") {
		t.Errorf("printed %s", out)
	}
}
