package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// release is set by make release, to the version in the archive's name.
var release string

// version is otherwise what the Go toolchain recorded: a tag, or the commit's time and hash.
func version() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return "tingting, of an unknown version"
	}
	return fmt.Sprintf("tingting %s, built with %s", cmp.Or(release, build.Main.Version), build.GoVersion)
}
