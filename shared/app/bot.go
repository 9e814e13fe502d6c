package app

func drainBot(*App) error { return nil }
