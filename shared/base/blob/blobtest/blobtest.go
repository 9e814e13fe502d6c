// Package blobtest checks what every blob.Store must do alike.
package blobtest

import (
	"errors"
	"testing"

	"github.com/tingting/tingting/shared/base/blob"
)

// CheckReplace takes an unused name through each outcome of a conditional write.
func CheckReplace(t *testing.T, store blob.Store, name string) {
	t.Helper()
	ctx := t.Context()
	replace := func(data, version string, want error) {
		t.Helper()
		if err := store.Replace(ctx, name, []byte(data), version); !errors.Is(err, want) {
			t.Fatalf("writing %q over version %q: got %v, want %v", data, version, err, want)
		}
	}
	read := func(want string) string {
		t.Helper()
		data, version, err := store.Read(ctx, name)
		if err != nil || string(data) != want || version == "" {
			t.Fatalf("got %q at version %q, %v; want %q", data, version, err, want)
		}
		return version
	}
	if _, version, err := store.Read(ctx, name); version != "" || !errors.Is(err, blob.ErrNotFound) {
		t.Fatalf("an unused name has version %q, %v", version, err)
	}
	replace("first", "", nil)
	replace("first again", "", blob.ErrChanged)
	first := read("first")
	replace("second", first, nil)
	replace("second again", first, blob.ErrChanged)
	second := read("second")
	if err := store.Delete(ctx, name); err != nil {
		t.Fatal(err)
	}
	replace("after the end", second, blob.ErrChanged)
}
