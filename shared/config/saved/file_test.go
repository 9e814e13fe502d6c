package saved_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
)

func newFile(t *testing.T) saved.File {
	return saved.File{Store: blob.Folder{Dir: t.TempDir()}, Key: seal.NewKey()}
}

func set(t *testing.T, f saved.File, name, value string) (before, after saved.Contents) {
	t.Helper()
	before, after, err := f.Update(t.Context(), saved.ByCommand, func(was config.Values) (config.Values, error) {
		next := config.Values{}
		maps.Copy(next, was)
		next[config.FullName(name)] = value
		return next, nil
	})
	if err != nil {
		t.Error(err)
	}
	return before, after
}

func read(t *testing.T, f saved.File) saved.Contents {
	t.Helper()
	contents, err := f.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestSavesAtOnceLoseNone(t *testing.T) {
	t.Parallel()
	f := newFile(t)
	var saving sync.WaitGroup
	for i := range 12 {
		saving.Go(func() { set(t, f, fmt.Sprintf("ENDPOINT_E%d_URL", i), "https://hush.invalid") })
	}
	saving.Wait()
	contents := read(t, f)
	sealed, _ := f.Store.Get(t.Context(), saved.Name)
	if len(contents.Values) != 12 || len(contents.History) != 12 || strings.Contains(fmt.Sprint(contents.History, string(sealed)), "hush") {
		t.Errorf("got %+v", contents)
	}
}

// forgetful writes, and then answers as a store does to the repeat of a write whose answer was lost.
type forgetful struct{ blob.Store }

func (s forgetful) Replace(ctx context.Context, name string, data []byte, version string) error {
	return errors.Join(s.Store.Replace(ctx, name, data, version), blob.ErrChanged)
}

func TestASaveWhoseAnswerWasLostIsStillReported(t *testing.T) {
	t.Parallel()
	f := newFile(t)
	f.Store = forgetful{f.Store}
	before, after := set(t, f, "BANK_ACCOUNT", "1")
	if edits := saved.Edits(before.Values, after.Values); len(edits) != 1 || len(read(t, f).History) != 1 {
		t.Errorf("the edits are %v", edits)
	}
}

func TestTheFileKeepsItsKeyUntilItIsResealed(t *testing.T) {
	t.Parallel()
	old := newFile(t)
	fresh := saved.File{Store: old.Store, Key: seal.NewKey()}
	both := saved.File{Store: old.Store, Key: fresh.Key.Replacing(old.Key)}
	if err := old.Create(t.Context()); err != nil || read(t, fresh).Revision != 0 {
		t.Fatalf("an empty file does not open with any key: %v", err)
	}
	set(t, old, "SHOP_NAME", "A")
	set(t, both, "LANGUAGE", "en")
	if err := old.Create(t.Context()); err != nil || len(read(t, old).Values) != 2 {
		t.Fatalf("a rollback would lose settings: %v", err)
	}
	if _, err := fresh.Read(t.Context()); !errors.Is(err, seal.ErrWrongKey) {
		t.Fatalf("got %v", err)
	}
	if err := both.Reseal(t.Context()); err != nil || len(read(t, fresh).Values) != 2 {
		t.Fatal(err)
	}

	if _, err := fresh.Reset(t.Context()); err == nil {
		t.Fatal("a file that opens was reset")
	}
	keptAs, err := old.Reset(t.Context())
	if kept, _ := old.Store.Get(t.Context(), keptAs); err != nil || len(kept) == 0 || len(read(t, old).Values) > 0 {
		t.Errorf("%d bytes are kept; %v", len(kept), err)
	}
}

func TestAdoptBringsOutNothingThatTheEnvironmentHid(t *testing.T) {
	t.Parallel()
	f := newFile(t)
	set(t, f, "SHOP_NAME", "Kept")
	set(t, f, "ENDPOINT_A_HEADER", "Of: an earlier address")
	rest, err := f.Adopt(t.Context(), config.Values{"TINGTING_ENDPOINT_A_URL": "https://a.invalid", "TINGTING_STACK": "shop"})
	want := config.Values{"TINGTING_SHOP_NAME": "Kept", "TINGTING_ENDPOINT_A_URL": "https://a.invalid"}
	if got := read(t, f).Values; err != nil || !maps.Equal(got, want) || !maps.Equal(rest, config.Values{"TINGTING_STACK": "shop"}) {
		t.Errorf("saved %v, left %v, %v", got, rest, err)
	}
}
