package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Upload implements Store.
func (f Folder) Upload(_ context.Context, name string, write func(io.Writer) error) (int64, error) {
	path, err := f.path(name)
	if err != nil {
		return 0, err
	}
	dropOldDrafts(filepath.Dir(path))
	if err := f.write(name, write, func() error { return nil }); err != nil {
		return 0, err
	}
	written, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return written.Size(), nil
}

// dropOldDrafts frees the room that killed uploads have taken. What it cannot remove harms no entry.
func dropOldDrafts(dir string) {
	drafts, _ := fs.Glob(os.DirFS(dir), draftPrefix+"*")
	for _, name := range drafts {
		if draft, err := os.Stat(filepath.Join(dir, name)); err == nil && time.Since(draft.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}

// Open implements Store.
func (f Folder) Open(_ context.Context, name string) (io.ReadCloser, error) {
	path, err := f.path(name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	return file, err
}

// Files implements Store.
func (f Folder) Files(ctx context.Context, prefix string) (files []File, err error) {
	names, err := f.List(ctx, prefix)
	for _, name := range names {
		if file, err := os.Stat(filepath.Join(f.Dir, name)); err == nil { // or it has been deleted since
			files = append(files, File{name, file.Size()})
		}
	}
	return files, err
}

// Link implements Store.
func (Folder) Link(context.Context, string) (string, error) { return "", nil }
