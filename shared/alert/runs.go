package alert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/cause"
)

// Runs is the Check that gives one alert for all runs that have failed or are unknown, and one for each hold that only a person can end.
func Runs() Check { return newCheck(run.Troubles(), (*Watcher).runProblems) }

// troubleSum adds up troubles. It has the cause of the newest.
type troubleSum struct {
	run.Trouble
	rules   []string
	unknown int64
}

func (s *troubleSum) add(t run.Trouble) {
	if s.Count += t.Count; t.LastID > s.LastID {
		s.LastID, s.Code, s.Detail = t.LastID, t.Code, t.Detail
	}
	if t.Status == run.Unknown {
		s.unknown += t.Count
	}
	s.rules = slices.Compact(append(s.rules, t.Rule))
}

func (w *Watcher) runProblems(troubles []run.Trouble) (problems []Problem) {
	var ended troubleSum
	held := map[string]*troubleSum{}
	for _, t := range troubles {
		if t.Status != run.Waiting {
			ended.add(t)
			continue
		}
		held[t.Code] = cmp.Or(held[t.Code], &troubleSum{})
		held[t.Code].add(t)
	}
	if ended.Count > 0 {
		problems = append(problems, w.endedRuns(ended))
	}
	for _, code := range slices.Sorted(maps.Keys(held)) {
		problems = append(problems, w.heldRuns(*held[code]))
	}
	return problems
}

func (w *Watcher) endedRuns(all troubleSum) Problem {
	var failed, unknown string
	if all.Count > all.unknown {
		failed = w.say("Thất bại: %d.", "Failed: %d.", all.Count-all.unknown)
	}
	if all.unknown > 0 {
		unknown = w.say("Không rõ tin đã đến khách hay chưa: %d. Tingting không tự gửi lại các tin này.",
			"It is unknown whether the customer got the message: %d. Tingting does not send these again by itself.", all.unknown)
	}
	return Problem{
		Key:     "runs",
		Subject: w.say("Việc tự động cần xem lại: %d", "Automation runs that need a person: %d", all.Count),
		Text: lines(w.rulesLine(all), failed, unknown, w.because(all.Code),
			w.next("mở từng lần chạy, rồi cho chạy lại hoặc bấm “Bỏ qua”. Nếu ghi “Không rõ”, hãy hỏi khách trước khi gửi lại.",
				"open each run, then try it again or tap “Dismiss”. If it says “Unknown”, ask the customer before you send it again."),
			w.link("/rules/runs"), w.command("tingting rules runs"), w.cause(all.Detail)),
		mark: all.LastID, count: all.Count,
	}
}

func (w *Watcher) heldRuns(all troubleSum) Problem {
	return Problem{
		Key:     "runs-held:" + all.Code,
		Subject: w.say("Việc tự động đang bị giữ lại: %d", "Automation runs that are held: %d", all.Count),
		Text: lines(w.rulesLine(all), w.because(all.Code), w.say("Không có gì bị bỏ.", "Nothing is dropped."),
			w.link("/rules"), w.command("tingting rules runs --status waiting"), w.cause(all.Detail)),
		episode: strings.Join(all.rules, " "),
	}
}

func (w *Watcher) rulesLine(all troubleSum) string {
	return w.say("Quy tắc: %s.", "Rules: %s.", w.quote(strings.Join(all.rules, ", ")))
}

// because words a code with its remedy, or is empty if it has no words.
func (w *Watcher) because(code string) string {
	if words := cause.Words(w.language(), code); words != "" {
		return w.say("Nguyên nhân: %s.", "Cause: %s.", words)
	}
	return ""
}
