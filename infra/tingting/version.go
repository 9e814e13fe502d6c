package main

import (
	"fmt"
	"runtime/debug"
)

// version is what the Go toolchain recorded: a tag, or the commit's time and hash.
func version() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return "tingting, of an unknown version"
	}
	return fmt.Sprintf("tingting %s, built with %s", build.Main.Version, build.GoVersion)
}
