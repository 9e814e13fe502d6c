package ledger

import (
	"context"
	"time"
)

// PutPlanAt is PutPlan by the calendar of a given moment, as BillPlans takes one.
func (l *Ledger) PutPlanAt(ctx context.Context, actor Actor, code, name string, change PlanChange, now time.Time) (Statement, error) {
	return l.putPlanAt(ctx, actor, code, name, change, now)
}
