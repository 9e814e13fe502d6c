package alert

import (
	"cmp"
	"slices"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/queue"
)

// OnePerOutage joins the stuck lanes that have one cause. Notices, the bot's
// replies and each other chat have a lane, but they all stop when Telegram or Zalo Bot does. Receipts have one beside their destination's.
func OnePerOutage(stuck []queue.LaneHealth) (outages []queue.LaneHealth) {
	for _, l := range stuck {
		i := slices.IndexFunc(outages, func(o queue.LaneHealth) bool {
			family := laneFamily(l.Lane)
			together := (family == "telegram" || family == "zalo_bot") && laneFamily(o.Lane) == family || run.Destination(o.Lane) == run.Destination(l.Lane)
			return together && gist(o.Blocked) == gist(l.Blocked)
		})
		if i < 0 {
			outages = append(outages, l)
			continue
		}
		first, other := outages[i], l
		if l.Lane == telegram.TeamLane {
			first, other = other, first
		}
		first.Waiting, first.Overdue = first.Waiting+other.Waiting, first.Overdue+other.Overdue
		first.LastError = cmp.Or(first.LastError, other.LastError)
		outages[i] = first
	}
	return outages
}
