package app

func mountImport(*App) error { return nil }
