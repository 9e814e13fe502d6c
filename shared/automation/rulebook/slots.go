package rulebook

import (
	"math/rand/v2"
	"slices"

	"github.com/tingting/tingting/shared/automation/rule"
)

// slotsAfter gives each action of an edited rule its id. An action keeps its id if it is
// unchanged, or if it is the only one of its kind that changed. Any other is new:
// to guess wrong would send what was held twice, or to the wrong place.
func slotsAfter(old Stored, edited []rule.Action) []int32 {
	slots := make([]int32, len(edited))
	wasAt := slices.Repeat([]int{-1}, len(edited))
	for i, do := range edited {
		for j, before := range old.Do {
			if before.Equal(do) && !slices.Contains(wasAt, j) {
				wasAt[i] = j
				break
			}
		}
	}
	for i, do := range edited {
		var before, after []int // the changed ones of its kind
		for j := range old.Do {
			if old.Do[j].Kind == do.Kind && !slices.Contains(wasAt, j) {
				before = append(before, j)
			}
		}
		for j := range edited {
			if edited[j].Kind == do.Kind && wasAt[j] < 0 {
				after = append(after, j)
			}
		}
		switch {
		case wasAt[i] >= 0:
			slots[i] = old.Slots[wasAt[i]]
		case len(before) == 1 && len(after) == 1:
			slots[i] = old.Slots[before[0]]
		default:
			slots[i] = rand.Int32()
		}
	}
	return slots
}
