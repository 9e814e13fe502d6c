package app

import (
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
)

// connectDatabase does no I/O: the first statement connects.
func connectDatabase(s *config.Settings) (*store.DB, error) {
	if err := s.Check("DATABASE_CA"); err != nil {
		return nil, err
	}
	db, err := store.OpenWith(store.Options{URL: s.DatabaseURL, CA: s.DatabaseCA})
	if err != nil {
		return nil, blame("DATABASE_URL", err)
	}
	return db, nil
}

// DatabasePlan is what the database's provider allows.
func (a *App) DatabasePlan() store.Plan { return store.PlanNamed(a.Settings.DatabasePlan) }
