package app

import "github.com/tingting/tingting/shared/alert"

func mountWoo(*App) error { return nil }

func drainWoo(*App) error { return nil }

func (a *App) wooChecks() []alert.Check { return nil }
