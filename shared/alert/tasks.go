package alert

import (
	"time"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/queue"
)

// longPause is a pause that a person should hear of, though nothing is overdue yet.
const longPause = time.Hour

func (w *Watcher) taskProblems(lanes []queue.LaneHealth) []Problem {
	var problems []Problem
	var stuck []queue.LaneHealth
	for _, l := range lanes {
		if l.Failed > 0 {
			problems = append(problems, w.failedProblem(l))
		}
		if l.Blocked != "" || l.Overdue > 0 || l.Paused != "" && l.Until != nil && time.Until(*l.Until) > longPause {
			stuck = append(stuck, l)
		}
	}
	for _, l := range OnePerOutage(stuck) {
		// A closed lane is why its tasks are overdue: one alert says both.
		if l.Blocked != "" {
			problems = append(problems, w.blockedProblem(l))
		} else {
			problems = append(problems, w.delayProblem(l))
		}
	}
	return problems
}

func (w *Watcher) failedProblem(l queue.LaneHealth) Problem {
	p := Problem{
		Key:     "tasks-failed:" + l.Lane,
		Subject: w.say("%s: %d việc thất bại", "%s: %d failed", LaneName(w.language(), l.Lane), l.Failed),
		Text: lines(
			w.say("Tingting đã ngừng thử lại những việc này.", "Tingting has stopped trying these."), w.because(l.Code),
			w.next("mở Hàng đợi để xem từng việc, rồi bấm “Thử lại”, hoặc “Huỷ gửi” nếu không cần nữa.",
				"open the Queue to see each, then tap “Retry”, or “Cancel” if it is no longer needed."),
			w.link("/queue"), w.command("tingting tasks retry --all"), w.cause(l.LastError)),
	}
	if l.LastFailedAt != nil {
		p.mark = l.LastFailedAt.UnixMicro()
	}
	return p
}

func (w *Watcher) blockedProblem(l queue.LaneHealth) Problem {
	if l.Code == run.DailyLimit.Code {
		return Problem{
			Key:     "tasks-blocked:" + l.Lane,
			Subject: w.say("%s: đã đến giới hạn của hôm nay", "%s: today's limit is reached", LaneName(w.language(), l.Lane)),
			Text:    lines(w.say("Đang chờ: %d.", "Waiting: %d.", l.Waiting), w.because(l.Code), w.link("/settings"), w.cause(l.Blocked)),
			episode: l.Code,
		}
	}
	return Problem{
		Key:     "tasks-blocked:" + l.Lane,
		Subject: w.say("%s: nơi nhận đang từ chối", "%s: the destination refuses everything", LaneName(w.language(), l.Lane)),
		Text: lines(
			w.say("Đang chờ: %d. Không có gì bị mất; tất cả sẽ được gửi sau khi khắc phục.", "Waiting: %d. Nothing is lost, and all go out once this is put right.", l.Waiting),
			w.because(l.Code),
			w.next("sửa nguyên nhân, rồi mở Hàng đợi và bấm “Gửi ngay”.", "put that right, then open the Queue and tap “Send now”."),
			w.link("/queue?show=pending"), w.command("tingting tasks retry --all"), w.cause(l.Blocked)),
		episode: gist(l.Blocked),
	}
}

func (w *Watcher) delayProblem(l queue.LaneHealth) Problem {
	what := w.say("Có việc đã chờ hoặc lỗi liên tục hơn %s. Tingting vẫn tự thử lại.", "Some have been waiting or failing for over %s. Tingting keeps trying.", w.span(queue.OverdueAfter))
	if l.Paused != "" && l.Until != nil {
		what = w.say("Nơi nhận đang tạm không nhận. Tingting sẽ thử lại lúc %s.", "The destination takes nothing for now. Tingting tries again at %s.", clock(*l.Until))
	}
	return Problem{
		Key:     "tasks-overdue:" + l.Lane,
		Subject: w.say("%s: %d việc bị chậm", "%s: %d delayed", LaneName(w.language(), l.Lane), l.Waiting),
		Text: lines(what, w.because(l.Code),
			w.next("kiểm tra nơi nhận còn hoạt động. Khi đã ổn, mở Hàng đợi và bấm “Gửi ngay”.", "check that the destination is up. Once it is, open the Queue and tap “Send now”."),
			w.link("/queue?show=pending"), w.command("tingting tasks retry --all"), w.cause(l.LastError)),
		episode: gist(l.LastError),
	}
}
