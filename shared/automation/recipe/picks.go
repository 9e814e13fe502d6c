package recipe

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/automation/neworder"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/service/smtp"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// Pick is a field of a call to a hook, which a person can choose for a field of the order.
type Pick struct {
	// Path is the answer that chooses it, such as ["customer"]["phones"][0].
	Path         string
	Label, Value string
}

// mostPicks is more than a list on a phone can offer.
const mostPicks = 200

// Picks returns the texts and numbers of a call's data, in their order.
func Picks(data rule.Value) (picks []Pick) {
	var walk func(v rule.Value, path string, labels []string)
	walk = func(v rule.Value, path string, labels []string) {
		for _, field := range v.Fields() {
			walk(field.Value, path+"["+strconv.Quote(field.Name)+"]", append(labels, field.Name))
		}
		for i, item := range v.Items() {
			walk(item, path+"["+strconv.Itoa(i)+"]", append(labels, strconv.Itoa(i+1)))
		}
		if v.IsScalar() && path != "" && len(picks) < mostPicks {
			picks = append(picks, Pick{path, strings.Join(labels, " › "), v.String()})
		}
	}
	walk(data, "", nil)
	return picks
}

// Steps returns the names and indexes of a Path, each as an expression writes it, or nil if it is none.
func Steps(path string) (steps []string) {
	for path != "" {
		rest, opened := strings.CutPrefix(path, "[")
		step, err := strconv.QuotedPrefix(rest)
		if err != nil {
			step = rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
		}
		var closed bool
		if path, closed = strings.CutPrefix(rest[len(step):], "]"); !opened || !closed || step == "" {
			return nil
		}
		steps = append(steps, step)
	}
	return steps
}

// picked is the template of the field that was chosen, or "" for none. A call that lacks the field
// gives neworder.Missing, since a renamed question would else make orders without a customer. A list may be shorter.
func (f *form) picked(question string) string {
	steps := Steps(f.values[question])
	if len(steps) == 0 {
		if f.values[question] != "" {
			f.refuse(question, "answer_missing", "choose one of the fields")
		}
		return ""
	}
	named := len(steps) - 1
	for named > 0 && steps[named][0] != '"' {
		named--
	}
	return fmt.Sprintf("{{ %s in %s ? %s : %q }}", steps[named], fieldAt(steps[:named]), fieldAt(steps), neworder.Missing)
}

func fieldAt(steps []string) string {
	if len(steps) == 0 {
		return "event.data"
	}
	return "event.data[" + strings.Join(steps, "]?.[") + "]"
}

// suggestions tell by its label or its value what a field may be.
var suggestions = []struct {
	question, label string
	value           func(string) bool
}{
	{"pick_email", `\b(E ?MAIL|THU DIEN TU)\b`, smtp.IsAddress},
	{"pick_phone", `\b(SDT|DIEN THOAI|PHONE|TEL|ZALO)\b`, func(text string) bool { _, err := phone.Parse(text); return err == nil && text[0] == '0' }},
	{"pick_amount", `\b(SO TIEN|TONG|THANH TIEN|GIA|HOC PHI|AMOUNT|TOTAL|PRICE)\b`, nil},
	{"pick_name", `\b(HO (VA )?TEN|TEN KHACH|TEN CUA BAN|FULL ?NAME)\b|^(TEN|(YOUR |CUSTOMER )?NAME)$`, nil},
}

// Suggest returns the answers that a form starts with. A person sees them, and can change them.
func Suggest(picks []Pick) map[string]string {
	answers := map[string]string{}
	for _, s := range suggestions {
		label := regexp.MustCompile(s.label)
		named := func(p Pick) bool { return label.MatchString(memo.Fold(p.Label)) }
		// A blank may be a heading of the form.
		i := slices.IndexFunc(picks, func(p Pick) bool { return p.Value != "" && named(p) })
		if i < 0 && s.value != nil {
			i = slices.IndexFunc(picks, func(p Pick) bool { return s.value(p.Value) })
		}
		if i < 0 {
			i = slices.IndexFunc(picks, named)
		}
		if i >= 0 {
			answers[s.question] = picks[i].Path
		}
	}
	return answers
}
