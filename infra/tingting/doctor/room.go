package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/store"
)

// room needs a migrated database.
func (r *Report) room(ctx context.Context, a *app.App) {
	const topic, upgrade = "Storage", "move to a paid plan; if you have, set TINGTING_DATABASE_PLAN=paid"
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	room, err := store.MeasureRoom(a.DatabasePlan()).From(ctx, a.DB)
	switch {
	case err != nil:
		r.Fault(topic, err, "connect as the user that owns the schema tingting")
	case room.Refusal != "":
		r.Fault(topic, errors.New("it is full or read-only: "+room.Refusal), "add storage in the provider's dashboard, and see that the URL is not a replica's")
	case room.NearlyFull():
		r.Fault(topic, fmt.Errorf("%d%% of the size that %s allows is used", room.PercentFull(), room.Name), upgrade)
	case room.HoursRunningOut():
		r.Fault(topic, fmt.Errorf("about %.0f of the month's %.0f hours on %s are used", room.UsedAwake.Hours(), room.Awake.Hours(), room.Name), upgrade)
	case room.Name != "":
		r.OK(topic, "takes writes; %d%% of the size that %s allows is used", room.PercentFull(), room.Name)
	default:
		r.OK(topic, "takes writes")
	}
}
