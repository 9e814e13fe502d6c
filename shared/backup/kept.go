package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	folder = "backup/"
	// A name is this, in Vietnam's time, then a hyphen, its key's fingerprint and the extension.
	nameLayout = "tingting-2006-01-02-150405.000"
	extension  = ".backup"

	daysKept, monthsKept = 7, 12
)

// Latest stands for the name of the newest backup.
const Latest = "latest"

// Kept is a backup in the store.
type Kept struct {
	Name   string
	MadeAt time.Time
	Bytes  int64
	// OtherKey is true if the present key does not open it.
	OtherKey bool
}

// Size is such as "12.3 MB".
func (k Kept) Size() string {
	if k.Bytes < 1e6 {
		return fmt.Sprint((k.Bytes+999)/1000, " KB")
	}
	return fmt.Sprintf("%.1f MB", float64(k.Bytes)/1e6)
}

// SealedWith reports whether a key, which is not zero, opens it.
func (k Kept) SealedWith(key seal.Key) bool { return k.Name == nameOf(k.MadeAt, key) }

func nameOf(at time.Time, key seal.Key) string {
	return at.In(bank.Vietnam).Format(nameLayout) + "-" + key.Fingerprint() + extension
}

// List returns the backups in the store, newest first. It needs no database.
func (s Shop) List(ctx context.Context) (all []Kept, err error) {
	files, err := s.Store.Files(ctx, folder)
	if err != nil {
		return nil, fmt.Errorf("list the backups: %w", err)
	}
	for _, file := range slices.Backward(files) {
		name := path.Base(file.Name)
		stamp := name[:min(len(name), len(nameLayout))]
		fingerprint, ours := strings.CutSuffix(strings.TrimPrefix(name, stamp+"-"), extension)
		if at, err := time.ParseInLocation(nameLayout, stamp, bank.Vietnam); err == nil && ours {
			all = append(all, Kept{name, at, file.Bytes, s.Key.IsZero() || fingerprint != s.Key.Fingerprint()})
		}
	}
	return all, nil
}

// ErrUnknown says that the store has no such backup.
var ErrUnknown = fault.NotFound("unknown_backup", "there is no such backup")

// Find returns the backup of a name, which may be Latest.
func (s Shop) Find(ctx context.Context, name string) (Kept, error) {
	all, err := s.List(ctx)
	if err != nil {
		return Kept{}, err
	}
	i := slices.IndexFunc(all, func(k Kept) bool { return name == Latest || name == k.Name })
	if i < 0 {
		return Kept{}, ErrUnknown
	}
	return all[i], nil
}

// Open reads a backup's file as it is.
func (s Shop) Open(ctx context.Context, k Kept) (io.ReadCloser, error) {
	return s.Store.Open(ctx, folder+k.Name)
}

// Link is a short-lived address of a backup's file, or "" if the store gives none.
func (s Shop) Link(ctx context.Context, k Kept) (string, error) {
	return s.Store.Link(ctx, folder+k.Name)
}

func (s Shop) prune(ctx context.Context) error {
	all, err := s.List(ctx)
	for _, k := range expired(all) {
		err = errors.Join(err, s.Store.Delete(ctx, folder+k.Name))
	}
	return err
}

// expired takes backups newest first. It counts only the days and months that have one, so
// an idle shop loses none. All of a recent day's stay, so that one made after a slip pushes out no good one.
func expired(all []Kept) (old []Kept) {
	var days, months int
	same := func(layout string, i, j int) bool {
		return j >= 0 && j < len(all) && all[i].MadeAt.Format(layout) == all[j].MadeAt.Format(layout)
	}
	for i, k := range all {
		if !same(time.DateOnly, i, i-1) {
			days++
		}
		firstOfMonth := !same("2006-01", i, i+1)
		if firstOfMonth {
			months++
		}
		if days > daysKept && (!firstOfMonth || months > monthsKept) {
			old = append(old, k)
		}
	}
	return old
}
