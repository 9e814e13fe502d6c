package staff

import (
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
)

// Role is what a person may do. Each role may do all that the one before it may.
type Role string

const (
	Viewer Role = "viewer" // reads and exports
	Staff  Role = "staff"  // does the day's work
	Owner  Role = "owner"  // also changes people, rules and Zalo
)

// Roles lists every role, the least first.
func Roles() []Role { return []Role{Viewer, Staff, Owner} }

// AtLeast reports whether r may do what needs the role least. An unknown role may do nothing.
func (r Role) AtLeast(least Role) bool {
	needed := slices.Index(Roles(), least)
	return needed >= 0 && slices.Index(Roles(), r) >= needed
}

func (r Role) check() error {
	if !slices.Contains(Roles(), r) {
		return fault.Invalid("invalid_role", "the role must be viewer, staff or owner")
	}
	return nil
}
