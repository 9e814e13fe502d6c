package alert

import (
	"strings"

	"github.com/tingting/tingting/shared/automation"
)

// Runs is the Check that gives one alert for all runs that have failed or are unknown.
func Runs() Check { return newCheck(automation.Troubles(), (*Watcher).runProblems) }

func (w *Watcher) runProblems(troubles []automation.Trouble) []Problem {
	if len(troubles) == 0 {
		return nil
	}
	var all automation.Trouble
	var names []string
	for _, t := range troubles {
		all.Failed, all.Unknown, names = all.Failed+t.Failed, all.Unknown+t.Unknown, append(names, t.Rule)
		if t.LastID > all.LastID {
			all.LastID, all.Reason = t.LastID, t.Reason
		}
	}
	var failed, unknown string
	if all.Failed > 0 {
		failed = w.say("Thất bại: %d.", "Failed: %d.", all.Failed)
	}
	if all.Unknown > 0 {
		unknown = w.say("Không rõ Zalo đã gửi hay chưa: %d. Tingting không tự gửi lại các tin này.",
			"It is unknown whether Zalo sent the message: %d. Tingting does not send these again by itself.", all.Unknown)
	}
	return []Problem{{
		Key:     "runs",
		Subject: w.say("Việc tự động cần xem lại: %d", "Automation runs that need a person: %d", all.Failed+all.Unknown),
		Text: lines(
			w.say("Quy tắc: %s.", "Rules: %s.", w.quote(strings.Join(names, ", "))), failed, unknown,
			w.next("mở từng lần chạy, rồi bấm “Thử lại” hoặc “Bỏ qua”.", "open each run, then tap “Retry” or “Dismiss”."),
			w.link("/rules/runs"), w.command("tingting rules runs"), w.cause(all.Reason)),
		mark: all.LastID, count: all.Failed + all.Unknown,
	}}
}
