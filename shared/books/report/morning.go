package report

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Morning is what the morning's summary says.
type Morning struct {
	Yesterday Day
	Awaiting  Awaiting // from before today
}

// Morning returns the summary of the day before now's.
func (r *Reports) Morning(ctx context.Context, now time.Time) (m Morning, err error) {
	today := bank.StartOfDay(now)
	m.Yesterday.Day = today.AddDate(0, 0, -1)
	err = r.db.QueryRow(ctx, `SELECT `+awaiting+`, (SELECT `+sums+` FROM `+counted+` WHERE t.booked_at >= $2 AND t.booked_at < $1)`,
		today, m.Yesterday.Day).Scan(&m.Awaiting, &m.Yesterday.Sums)
	return m, err
}
