package blob_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/blob/blobtest"
)

func TestAFolderKeepsListsAndDeletesEntries(t *testing.T) {
	t.Parallel()
	ctx, folder := t.Context(), blob.Folder{Dir: filepath.Join(t.TempDir(), "not made yet")}
	wantList := func(prefix string, want ...string) {
		t.Helper()
		if got, err := folder.List(ctx, prefix); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", prefix, got, err, want)
		}
	}
	wantList("spool/")
	for _, name := range []string{"spool/b", "spool/a2", "spool/a1", "escrow/a", "spool/b"} {
		if err := folder.Put(ctx, name, []byte("in "+name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(folder.Dir, "spool", ".draft-of-a-killed-process"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	wantList("spool/", "spool/a1", "spool/a2", "spool/b")
	wantList("spool/a", "spool/a1", "spool/a2")
	if data, err := folder.Get(ctx, "spool/b"); err != nil || string(data) != "in spool/b" {
		t.Errorf("got %q, %v", data, err)
	}
	if err := errors.Join(folder.Delete(ctx, "spool/b"), folder.Delete(ctx, "spool/b")); err != nil {
		t.Error(err)
	}
	if _, err := folder.Get(ctx, "spool/b"); !errors.Is(err, blob.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestANameCannotLeaveTheFolder(t *testing.T) {
	t.Parallel()
	folder := blob.Folder{Dir: filepath.Join(t.TempDir(), "inner")}
	for _, name := range []string{"", "x", "../x", "spool/..", "spool/", "spool/a/b", "spool/.hidden"} {
		if err := folder.Put(t.Context(), name, nil); err == nil {
			t.Errorf("%q was taken", name)
		}
	}
}

func TestReplaceWritesOnlyOverTheVersionThatWasRead(t *testing.T) {
	t.Parallel()
	blobtest.CheckReplace(t, blob.Folder{Dir: filepath.Join(t.TempDir(), "not made yet")}, "notes/x")
}

// Each write opens the folder anew, so goroutines meet the lock as processes do.
func TestWritersAtOnceLoseNoChange(t *testing.T) {
	t.Parallel()
	const writers, each = 8, 10
	ctx, folder := t.Context(), blob.Folder{Dir: t.TempDir()}
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for done := 0; done < each; {
				data, version, _ := folder.Read(ctx, "notes/x") // at first there is none
				if err := folder.Replace(ctx, "notes/x", append(data, '.'), version); err == nil {
					done++
				} else if !errors.Is(err, blob.ErrChanged) {
					t.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
	if data, err := folder.Get(ctx, "notes/x"); err != nil || len(data) != writers*each {
		t.Errorf("%d of %d changes were kept: %v", len(data), writers*each, err)
	}
}

func TestAnUploadIsWholeOrAbsent(t *testing.T) {
	blobtest.CheckUpload(t, blob.Folder{Dir: t.TempDir()}, "backup/one")
}
