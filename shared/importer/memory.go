package importer

import (
	"runtime/debug"
	"sync"

	"github.com/tingting/tingting/shared/ledger"
)

// memoryGoal leaves room for the program itself within 200 MB.
const memoryGoal = 140 << 20

// imports counts those that run now, and keeps the memory limit from before the first.
var imports struct {
	sync.Mutex
	running     int
	limitBefore int64
}

// limitMemory makes Go collect garbage sooner until release is called. By
// default it lets the heap grow to twice what an import needs.
func limitMemory() (release func()) {
	imports.Lock()
	defer imports.Unlock()
	if imports.running++; imports.running == 1 {
		imports.limitBefore = debug.SetMemoryLimit(-1)
		debug.SetMemoryLimit(min(imports.limitBefore, memoryGoal))
	}
	return func() {
		imports.Lock()
		defer imports.Unlock()
		if imports.running--; imports.running == 0 {
			debug.SetMemoryLimit(imports.limitBefore)
		}
	}
}

// slim drops the largest parts of an order, which no column holds.
func slim(order ledger.Order) ledger.Order {
	order.QR, order.Transactions = "", nil
	return order
}
