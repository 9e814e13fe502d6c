package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/token"
)

const (
	// SettingsReach is how long a saved change may take to reach every function.
	SettingsReach = 30 * time.Second
	// A folder costs nothing to read.
	folderReach = time.Second
	// Without any settings a function turns calls away, so it looks again sooner.
	lookAgainWithNone = 5 * time.Second
	// lookLimit leaves a webhook whose key is in the environment time to be stored.
	lookLimit = 2 * time.Second
)

// succession is what a process's Apps share. An App never changes its settings:
// when the saved ones change, a new App takes its place.
type succession struct {
	first *App // of the environment alone
	parts []Part

	current  atomic.Pointer[App] // nil until the file has been read
	nextLook atomic.Int64        // in Unix nanoseconds: only the wall clock is sure to run while Lambda freezes a process
	drained  atomic.Pointer[App] // the last whose drainer ran

	looking sync.Mutex
	failure error           // of the last look
	keepers []*token.Keeper // of the Apps before the current one
}

// tenure is an App's time in force.
type tenure struct {
	Saved saved.Contents

	succession *succession
	inForce    context.Context // ends when another App has taken its place
	retire     context.CancelFunc
}

func newTenure(s *succession, contents saved.Contents) tenure {
	t := tenure{Saved: contents, succession: s}
	t.inForce, t.retire = context.WithCancel(context.Background())
	return t
}

// Current returns the App of the settings in force, saved ones included. If the
// file cannot be read it returns the last one; with none, the App of the environment alone, and why.
func (a *App) Current(ctx context.Context) (*App, error) {
	s := a.succession
	current := s.current.Load()
	if current == nil {
		s.looking.Lock()
	} else if !s.lookIsDue() || !s.looking.TryLock() {
		return current, nil
	}
	defer s.looking.Unlock()
	if s.lookIsDue() {
		s.look(ctx)
	}
	if current = s.current.Load(); current == nil {
		return s.first, s.failure
	}
	return current, nil
}

// Reread is Current for a process that has just changed the file.
func (a *App) Reread(ctx context.Context) *App {
	a.succession.lookNow(ctx)
	return a.Latest()
}

// Latest is Current without a look at the file.
func (a *App) Latest() *App {
	if current := a.succession.current.Load(); current != nil {
		return current
	}
	return a.succession.first
}

// settingsUnread says why this process has no saved settings, or returns nil.
func (a *App) settingsUnread() error {
	s := a.succession
	if s.current.Load() != nil {
		return nil
	}
	s.looking.Lock()
	defer s.looking.Unlock()
	return s.failure
}

// SettingsFile returns the file of the saved settings.
func (a *App) SettingsFile() (saved.File, error) { return saved.In(a.host.Store, a.Settings) }

func (s *succession) lookIsDue() bool { return time.Now().UnixNano() >= s.nextLook.Load() }

func (s *succession) look(ctx context.Context) {
	began, wait := time.Now(), SettingsReach
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookLimit) // others wait for this look too
	defer cancel()
	var contents saved.Contents
	file, err := s.first.SettingsFile()
	if err == nil {
		contents, err = file.Read(ctx)
	}
	switch {
	case err == nil:
		s.bringIntoForce(ctx, contents)
	case s.failure == nil || s.failure.Error() != err.Error():
		s.first.Log.ErrorContext(ctx, "the saved settings cannot be read", "error", err)
	}
	if s.failure = err; s.current.Load() == nil {
		wait = lookAgainWithNone
	}
	if _, local := s.first.host.Store.(blob.Folder); local {
		wait = folderReach
	}
	s.nextLook.Store(began.Add(wait).UnixNano())
}

// bringIntoForce needs the lock.
func (s *succession) bringIntoForce(ctx context.Context, contents saved.Contents) {
	last := s.current.Load()
	next := last
	switch {
	case last == nil && contents.Revision == 0:
		next = s.first
	case last == nil || last.Saved.Revision != contents.Revision:
		next = s.buildWhatWorks(contents)
		for _, host := range next.Settings.SavedHosts() {
			outbound.RequirePublic(host, next.host.Resolver)
		}
		for _, fault := range next.Settings.SetAside {
			next.Log.ErrorContext(ctx, "a saved setting is not in force", "error", fault)
		}
		if before := s.first.Latest(); before.Tokens != nil {
			s.keepers = append(s.keepers, before.Tokens)
		}
	}
	// At every look, because an earlier Keeper may have been at work when it was replaced.
	if next.Tokens != nil {
		next.Tokens.TakeOver(s.keepers...)
	}
	s.current.Store(next)
	if last = cmp.Or(last, s.first); last != next {
		last.retire()
	}
}

// buildWhatWorks sets aside each saved setting that a part refuses, so that none can stop a function.
func (s *succession) buildWhatWorks(contents saved.Contents) *App {
	var refused []*config.Fault
	for {
		settings := s.first.Settings.WithSaved(contents.Values, refused...)
		next := s.first.successor(settings, contents)
		err := next.build(s.parts...)
		if err == nil {
			return next
		}
		blamed := blameSaved(err, settings, slices.Collect(maps.Keys(contents.Values)))
		if len(blamed) == 0 { // no saved value is left, and the environment alone has been built before
			panic(err)
		}
		refused = append(refused, blamed...)
	}
}

var settingInError = regexp.MustCompile(`(?s)^(TINGTING_\w+):? (.*)`)

// blameSaved finds the saved setting that a part's error starts with. Failing that, it blames every suspect.
func blameSaved(err error, settings *config.Settings, suspects []string) (faults []*config.Fault) {
	if found := settingInError.FindStringSubmatch(err.Error()); found != nil && settings.IsSaved(found[1]) {
		return []*config.Fault{config.Unusable(found[1], found[2])}
	}
	for _, name := range suspects {
		if settings.IsSaved(name) {
			faults = append(faults, config.Unusable(name, err.Error()))
		}
	}
	return faults
}

// successor returns an App of other settings, with no part built.
func (a *App) successor(settings *config.Settings, contents saved.Contents) *App {
	first := a.succession.first
	return &App{
		Settings: settings, Log: masking(first.Log, settings.Secrets()), DB: first.DB, host: first.host,
		tenure: newTenure(a.succession, contents),
	}
}

// PrepareSettings makes the file if there is none, and fails unless it can be read.
func (a *App) PrepareSettings(ctx context.Context) error {
	file, err := a.SettingsFile()
	if err != nil {
		return err
	}
	created := file.Create(ctx)
	_, err = file.Read(ctx)
	return errors.Join(created, err)
}

// watchSettings looks for a change while work that takes long goes on. stop returns when it has ended.
func (a *App) watchSettings(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(time.Until(time.Unix(0, a.succession.nextLook.Load())), folderReach/10)):
				_, _ = a.Current(ctx) // the look logs its failure
			}
		}
	})
	return func() { cancel(); watching.Wait() }
}
