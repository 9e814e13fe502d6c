// Package heap says how each of Tingting's programs collects garbage.
package heap

import "runtime/debug"

// goal leaves room for the program itself within 200 MB.
const goal = 150 << 20

// Tune collects seldom while the heap is small, as it is for payments, and often
// as it nears the goal, as it does in a large import. Call it once, from main.
func Tune() {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(goal)
}
