// Package saved keeps the settings that the owner has saved, and the record of
// their changes, in one sealed file. Every write is conditional on what it read,
// so two at once lose neither. Nothing here needs the database.
package saved

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
)

// Name is the file's name in the store. It holds Contents as JSON, sealed; or,
// until something is saved, no bytes, which any key opens.
const Name = "settings/saved"

// Contents are what the file holds.
type Contents struct {
	// Revision grows with each change. It starts from the clock, so that a new file never repeats one.
	Revision int64         `json:"revision"`
	Values   config.Values `json:"values"`
	History  []Entry       `json:"history"` // oldest first
}

// File is a shop's saved settings. Without a Key there are none.
type File struct {
	Store blob.Store
	Key   seal.Key
}

// In returns the file of a shop with these settings.
func In(store blob.Store, settings *config.Settings) (File, error) {
	key, err := settings.RootKey()
	return File{store, key}, err
}

var errNoKey = fault.Invalid("no_key", "saved settings are sealed with TINGTING_ENCRYPTION_KEY, which is not set; `tingting init` makes one")

// Create makes the file if there is none, because S3 may call a missing file forbidden.
func (f File) Create(ctx context.Context) error {
	if err := f.Store.Replace(ctx, Name, nil, ""); err != nil && !errors.Is(err, blob.ErrChanged) {
		return fmt.Errorf("create the saved settings: %w", err)
	}
	return nil
}

// Read returns the zero Contents if nothing has been saved.
func (f File) Read(ctx context.Context) (Contents, error) {
	found, err := f.read(ctx)
	return found.Contents, err
}

// stored is one version of the file.
type stored struct {
	Contents
	version string
	oldKey  bool // it is sealed with the key that was replaced
}

func (f File) read(ctx context.Context) (found stored, err error) {
	if f.Key.IsZero() {
		return found, nil
	}
	sealed, version, err := f.Store.Read(ctx, Name)
	if err != nil && !errors.Is(err, blob.ErrNotFound) {
		return found, fmt.Errorf("read the saved settings: %w", err)
	}
	if found.version = version; len(sealed) == 0 {
		return found, nil
	}
	text, err := f.Key.Open(string(sealed), Name)
	if err == nil && json.Unmarshal([]byte(text), &found.Contents) != nil {
		err = seal.ErrFormat // the decoder's own error may quote a value
	}
	if err != nil {
		return stored{}, fmt.Errorf("the saved settings are %w. Give the key that sealed them as TINGTING_OLD_ENCRYPTION_KEY, "+
			"or start without them with `tingting settings reset`", err)
	}
	found.oldKey = f.Key.SealedWithOld(string(sealed))
	return found, nil
}

// Update saves what change makes of the values, and returns the file as it was
// and as it is. change is called again if another writer came first.
func (f File) Update(ctx context.Context, by Actor, change func(config.Values) (config.Values, error)) (before, after Contents, err error) {
	return f.Revise(ctx, by, func(found Contents) (config.Values, error) { return change(found.Values) })
}

// Revise is Update for a change that also reads the history.
func (f File) Revise(ctx context.Context, by Actor, change func(Contents) (config.Values, error)) (before, after Contents, err error) {
	if f.Key.IsZero() {
		return before, after, errNoKey
	}
	var tried Contents
	err = f.rewrite(ctx, func(found stored) (*stored, error) {
		if tried.Revision != 0 && found.has(tried.Revision) { // the store's answer was lost
			after = tried
			return nil, nil
		}
		before, after = found.Contents, found.Contents
		values, err := change(found.Contents)
		if err != nil {
			return nil, err
		}
		if after = before.with(values, by); after.Revision == before.Revision {
			return nil, nil
		}
		// A deployment with a new key may yet roll back, so the file keeps its key until Reseal.
		found.Contents, tried = after, after
		return &found, nil
	})
	return before, after, err
}

// Adopt copies into the file those of an environment's settings that it can
// hold, and returns the rest. They come into force when the environment is only the rest.
func (f File) Adopt(ctx context.Context, environment config.Values) (rest config.Values, err error) {
	savable, rest := config.Split(environment)
	_, _, err = f.Update(ctx, BySetup, func(saved config.Values) (config.Values, error) {
		return config.Over(savable, saved), nil
	})
	return rest, err
}

// Reseal moves the file from the old key to the new. Call it once nothing can go back to the old key alone.
func (f File) Reseal(ctx context.Context) error {
	if f.Key.Old().IsZero() {
		return nil
	}
	return f.rewrite(ctx, func(found stored) (*stored, error) {
		if !found.oldKey {
			return nil, nil
		}
		found.oldKey = false
		return &found, nil
	})
}

// NeedsOldKey reports whether the file has yet to be resealed.
func (f File) NeedsOldKey(ctx context.Context) (bool, error) {
	found, err := f.read(ctx)
	return found.oldKey, err
}

// Reset empties a file that cannot be opened, and returns the name under which it is kept.
func (f File) Reset(ctx context.Context) (keptAs string, err error) {
	sealed, version, err := f.Store.Read(ctx, Name)
	if err != nil && !errors.Is(err, blob.ErrNotFound) {
		return "", err
	}
	if f.Key.IsZero() {
		return "", errNoKey
	}
	if _, err := f.Key.Open(string(sealed), Name); err == nil || len(sealed) == 0 {
		return "", fault.Conflict("settings_readable", "the saved settings can be read, so nothing was changed; `tingting settings unset` removes one")
	}
	keptAs = Name + time.Now().UTC().Format("-until-20060102T150405Z")
	if err := f.Store.Put(ctx, keptAs, sealed); err != nil {
		return "", err
	}
	return keptAs, f.Store.Replace(ctx, Name, nil, version)
}

// rewrite writes what edit returns over the version that edit saw, unless it returns nil.
func (f File) rewrite(ctx context.Context, edit func(stored) (*stored, error)) error {
	const tries = 50
	for try := range tries {
		found, err := f.read(ctx)
		if err != nil {
			return err
		}
		next, err := edit(found)
		if next == nil {
			return err
		}
		key := f.Key
		if next.oldKey {
			key = key.Old()
		}
		text, _ := json.Marshal(next.Contents) // it has no value that can fail
		err = f.Store.Replace(ctx, Name, []byte(key.Seal(string(text), Name)), found.version)
		if !errors.Is(err, blob.ErrChanged) {
			return err
		}
		if err := clock.Sleep(ctx, rand.N(time.Duration(try+1)*5*time.Millisecond)); err != nil {
			return err
		}
	}
	return fault.Unavailable("settings_busy", "the settings are being changed by somebody else; try again")
}
