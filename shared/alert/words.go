package alert

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func (w *Watcher) language() i18n.Language { return i18n.Language(w.opts.Language) }

func (w *Watcher) say(vi, en string, args ...any) string { return w.language().Say(vi, en, args...) }

func (w *Watcher) next(vi, en string, args ...any) string {
	return w.say("Cần làm: ", "What to do: ") + w.say(vi, en, args...)
}

// cause quotes what another system said, or is empty if it said nothing. It is
// usually in English, so it goes after the plain words.
func (w *Watcher) cause(detail string) string {
	if detail == "" {
		return ""
	}
	return w.detailLabel() + w.quote(detail)
}

func (w *Watcher) detailLabel() string {
	return w.say("Chi tiết cho người cài đặt: ", "Detail: ")
}

// link is the address of a page below /console, such as "/queue", or empty if there is no console to reach.
func (w *Watcher) link(path string) string {
	if w.opts.PublicURL == "" {
		return ""
	}
	return w.opts.PublicURL + "/console" + path
}

// command names the terminal's way, but only to a shop that has no console to reach.
func (w *Watcher) command(choices ...string) string {
	if w.opts.PublicURL != "" {
		return ""
	}
	return w.say("Nếu không dùng trang quản lý, chạy lệnh: `%s`", "Without the console, run: `%s`", strings.Join(choices, w.say("` hoặc `", "` or `")))
}

func (w *Watcher) footer(id int64) string {
	if w.opts.PublicURL == "" {
		return w.say("Nhắc lại mỗi 6 giờ. Để tắt: `tingting alerts ack %d`", "Repeats every 6 hours. To stop it: `tingting alerts ack %d`", id)
	}
	return w.say("Nhắc lại mỗi 6 giờ. Để tắt, bấm “Đã biết, ngừng nhắc” tại %s", "Repeats every 6 hours. To stop it, tap “Acknowledge” at %s", w.link("/alerts"))
}

// Parts is an alert's text, taken apart for a page.
type Parts struct {
	Paragraphs []string
	Detail     string // what another system said
	Path       string // of the console's page that the text links to
}

// Split takes an alert's text apart.
func (w *Watcher) Split(text string) Parts {
	var parts Parts
	for line := range strings.SplitSeq(text, "\n") {
		if detail, ok := strings.CutPrefix(line, w.detailLabel()); ok {
			parts.Detail = detail
		} else if w.opts.PublicURL != "" && strings.HasPrefix(line, w.link("")) {
			parts.Path = strings.TrimPrefix(line, w.opts.PublicURL)
		} else {
			parts.Paragraphs = append(parts.Paragraphs, line)
		}
	}
	return parts
}

var (
	wordWithDigits = regexp.MustCompile(`\S*\d\S*`)
	httpStatus     = regexp.MustCompile(`^\W*[345]\d\d\W*$`)
)

// gist is a cause without the ids, addresses and times that differ from one try to
// the next. As an episode, it makes another cause news, and the same cause none.
func gist(cause string) string {
	return wordWithDigits.ReplaceAllStringFunc(cause, httpStatus.FindString)
}

func (w *Watcher) span(d time.Duration) string {
	hours, minutes := int(d.Hours()), int(d.Minutes())%60
	if hours == 0 {
		return w.say("%d phút", "%d min", minutes)
	}
	return w.say("%d giờ %d phút", "%d h %d min", hours, minutes)
}

func clock(t time.Time) string { return t.In(bank.Vietnam).Format("15:04 02/01/2006") }

// lines joins the lines that are not empty.
func lines(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(line string) bool { return line == "" }), "\n")
}
