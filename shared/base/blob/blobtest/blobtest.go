// Package blobtest checks what every blob.Store must do alike.
package blobtest

import (
	"bytes"
	"errors"
	"io"
	"slices"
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

// CheckUpload takes an unused name through an upload that fails, and one that does not.
func CheckUpload(t *testing.T, store blob.Store, name string) {
	t.Helper()
	ctx, data, failure := t.Context(), bytes.Repeat([]byte("0123456789"), 100_000), errors.New("the source failed")
	upload := func(end error) (int64, error) {
		return store.Upload(ctx, name, func(w io.Writer) error {
			_, err := w.Write(data)
			return errors.Join(err, end)
		})
	}
	if _, err := upload(failure); !errors.Is(err, failure) {
		t.Fatalf("a failed upload gave %v", err)
	}
	if _, err := store.Open(ctx, name); !errors.Is(err, blob.ErrNotFound) {
		t.Fatalf("a failed upload left an entry: %v", err)
	}
	size, err := upload(nil)
	files, listErr := store.Files(ctx, name)
	if err != nil || listErr != nil || size != int64(len(data)) || !slices.Equal(files, []blob.File{{Name: name, Bytes: size}}) {
		t.Fatalf("uploaded %d bytes, %v; listed %v, %v", size, err, files, listErr)
	}
	file, err := store.Open(ctx, name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if read, err := io.ReadAll(file); err != nil || !bytes.Equal(read, data) {
		t.Fatalf("read %d bytes, %v", len(read), err)
	}
}
