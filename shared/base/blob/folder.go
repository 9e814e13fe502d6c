package blob

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// Folder is a Store on disk, with a file per entry. It is made when first needed.
type Folder struct{ Dir string }

// No part of a name starts with a dot, so a name never leaves the folder and is never a draft's.
var (
	nameShape   = regexp.MustCompile(`^[^./\\][^/\\]*/[^./\\][^/\\]*$`)
	prefixShape = regexp.MustCompile(`^[^./\\][^/\\]*/[^/\\]*$`)
)

func (f Folder) path(name string) (string, error) {
	if !nameShape.MatchString(name) {
		return "", fmt.Errorf("%q is not a name such as spool/x", name)
	}
	return filepath.Join(f.Dir, name), nil
}

// Put implements Store.
func (f Folder) Put(_ context.Context, name string, data []byte) error {
	return f.write(name, writing(data), func() error { return nil })
}

// Replace implements Store.
func (f Folder) Replace(ctx context.Context, name string, data []byte, version string) error {
	return f.write(name, writing(data), func() error {
		_, current, err := f.Read(ctx, name)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		if current != version {
			return ErrChanged
		}
		return nil
	})
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

const draftPrefix = ".draft-"

// write makes a draft, and renames it if check agrees.
func (f Folder) write(name string, fill func(io.Writer) error, check func() error) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, draftPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(fill(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	err = locked(dir, func() error {
		if err := check(); err != nil {
			return err
		}
		return os.Rename(draft.Name(), path)
	})
	if err != nil {
		return err
	}
	// A new name survives a power cut only once the folder that holds it is synced.
	return errors.Join(syncFolder(dir), syncFolder(filepath.Dir(dir)))
}

// locked runs change while no other process or goroutine changes an entry of the
// folder. The lock ends with the process, so a crash leaves none behind.
func locked(path string, change func() error) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	return change()
}

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Get implements Store.
func (f Folder) Get(_ context.Context, name string) ([]byte, error) {
	path, err := f.path(name)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	return data, err
}

// Read gives the data's hash as its version.
func (f Folder) Read(ctx context.Context, name string) ([]byte, string, error) {
	data, err := f.Get(ctx, name)
	if err != nil {
		return nil, "", err
	}
	return data, fmt.Sprintf("%x", sha256.Sum256(data)), nil
}

// List implements Store.
func (f Folder) List(_ context.Context, prefix string) ([]string, error) {
	if !prefixShape.MatchString(prefix) {
		return nil, fmt.Errorf("%q is not a prefix such as spool/", prefix)
	}
	dir, _, _ := strings.Cut(prefix, "/")
	files, err := os.ReadDir(filepath.Join(f.Dir, dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, file := range files {
		name := dir + "/" + file.Name()
		if !file.IsDir() && nameShape.MatchString(name) && strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names, nil
}

// Delete implements Store.
func (f Folder) Delete(_ context.Context, name string) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	err = locked(filepath.Dir(path), func() error { return os.Remove(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
