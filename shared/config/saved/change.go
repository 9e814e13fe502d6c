package saved

import (
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/config"
)

// Change is one save. In Values a name may lack TINGTING_, and an empty value unsets.
type Change struct {
	Values config.Values
	By     Actor
	Proof  Proof
	// Shown is the revision that the form showed, if the change comes from one.
	Shown *int64
	// Ended names the keys that stop working as they are replaced. Any other becomes its twin.
	Ended []string
}

// ErrStale refuses a change that would be mixed with one that its form did not show.
var ErrStale = fault.Conflict("settings_stale", "these settings were changed after the page was opened")

// Proof is how sure it is that the shop's owner is at the keyboard.
type Proof int

const (
	// Login allows what is not guarded.
	Login Proof = iota
	// RecentPassword also allows giving a guarded setting its first value, so that a new shop types its password once.
	RecentPassword
	// Password allows everything. Whoever can run the command has the environment, and so has it.
	Password
)

// ErrPasswordNeeded refuses a change that its Proof does not allow.
var ErrPasswordNeeded = fault.Unauthorized("password_needed", "this change needs the owner's password")

// Allows reports whether the proof is enough for these edits.
func (p Proof) Allows(edits []Edit) bool {
	return p == Password || !slices.ContainsFunc(edits, func(e Edit) bool { return e.Guarded() && (p == Login || e.From != "") })
}

// Result is what a save did.
type Result struct {
	Edits []Edit // none if the settings were so already
	// Unfinished says what should have followed the save and failed, such as telling the team.
	Unfinished error
	// Receipt goes in the cookie ReceiptCookie. With it, any instance shows its holder these settings at once.
	Receipt string
}

// ReceiptCookie is the name of the cookie that holds a Result's Receipt.
const ReceiptCookie = "tingting_saved"
