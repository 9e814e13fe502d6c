package config

import (
	"crypto/rand"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// Changed returns the saved layer after a change, or each Fault of the change.
// In it a name may lack TINGTING_, and an empty value unsets. A key that is
// replaced becomes its twin, unless it is among ended.
func (s *Settings) Changed(saved, change Values, ended ...string) (Values, error) {
	next, given := Values{}, Values{}
	maps.Copy(next, saved)
	var faults []*Fault
	for _, typed := range slices.Sorted(maps.Keys(change)) {
		name := FullName(typed)
		setting, _ := Describe(name)
		text := setting.tidy(change[typed])
		if f := s.maySave(name); f != nil && (text != "" || saved[name] == "") {
			faults = append(faults, f)
		}
		given[name], next[name] = text, text
	}
	before := s.WithSaved(saved)
	if faults = append(faults, before.keepReplacedKeys(next, given, ended)...); len(faults) > 0 {
		return nil, join(faults)
	}
	keepReplacedAccount(saved, next)
	maps.DeleteFunc(next, func(_, text string) bool { return text == "" })

	// What was at fault before, and is left alone, does not stand in the way.
	after := s.WithSaved(next)
	for _, name := range slices.Sorted(maps.Keys(after.SetAside)) {
		if before.SetAside[name] == nil || given[name] != "" {
			faults = append(faults, after.SetAside[name])
		}
	}
	// A value that is set aside takes those that need it along, which is no news.
	faults = slices.DeleteFunc(faults, func(f *Fault) bool { return f.reason == needed && next[f.Name] != "" && given[f.Name] != "" })
	if faults = append(faults, leftBehind(saved, next, given)...); len(faults) > 0 {
		return nil, join(faults)
	}
	return next, nil
}

// tidy takes off what copying adds to a value.
func (s Setting) tidy(text string) string {
	text = strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), " \t\n\r\u00a0\u200b\ufeff")
	switch {
	case s.check == "line":
		return plain.Text(text)
	case s.check == "site":
		return strings.TrimRight(text, "/")
	case len(s.Choices) > 0:
		return strings.ToLower(text)
	}
	return text
}

func (s *Settings) maySave(name string) *Fault {
	setting, known := Describe(name)
	switch by := s.lockedBy(name); {
	case !known:
		return &Fault{Name: name, reason: noSuchSetting}
	case setting.Group == "":
		return &Fault{Name: name, reason: reason{"chỉ đặt được lúc cài Tingting", "can be given only by the environment"}}
	case by == name:
		return &Fault{Name: name, reason: reason{"đã được cố định lúc cài Tingting", "is locked, because the environment gives it"}}
	case by != "":
		return &Fault{name, reason{"đi cùng %s, vốn đã được cố định lúc cài Tingting", "is locked, because the environment gives %s"}, by}
	}
	return nil
}

// leftBehind finds the secrets that a new address would be sent without anybody having to know them.
func leftBehind(saved, next, given Values) (faults []*Fault) {
	for _, setting := range settingsOf(next) {
		head, _ := Describe(setting.with)
		moved := head.Address && next[head.Name] != "" && next[head.Name] != saved[head.Name]
		if moved && next[setting.Name] != "" && given[setting.Name] == "" {
			faults = append(faults, &Fault{setting.Name, reason{"cần được nhập lại hoặc xoá khi %s thay đổi", "must be given again, or unset, when %s changes"}, head.Name})
		}
	}
	return faults
}

// keepReplacedKeys makes each saved key that is replaced its twin, since nobody can
// copy it there, and removes a twin with its key. No twin is pushed out unasked.
func (s *Settings) keepReplacedKeys(next, given Values, ended []string) (faults []*Fault) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		setting, _ := Describe(name)
		twin, was := setting.Twin(), s.saved[name]
		_, twinGiven := given[twin]
		head, _ := Describe(setting.with)
		switch {
		case twin == "" || twinGiven || was == "" || was == next[name]:
		case next[name] == "":
			next[twin] = ""
		case slices.ContainsFunc(ended, func(typed string) bool { return FullName(typed) == name }):
		case head.Address && next[head.Name] != s.saved[head.Name]: // the key was another address's
		case next[twin] != "" && next[twin] != next[name]:
			faults = append(faults, &Fault{name, reason{
				"chưa đổi được khi %s còn đang dùng. Hãy xoá khoá cũ đó trong Cài đặt trước, hoặc chọn ngừng ngay khoá hiện tại",
				"cannot be replaced while %s still works; remove that first, or tick in the console that the present key has leaked",
			}, twin})
		default:
			next[twin] = was
		}
	}
	return faults
}

// keepReplacedAccount moves an account that is replaced among the other
// accounts, for the QR codes that are out, and takes the new one from among them.
func keepReplacedAccount(saved, next Values) {
	const list = namePrefix + "OTHER_ACCOUNTS"
	first := func(v Values) (vietqr.Payee, error) {
		return vietqr.NewPayee(v[namePrefix+"BANK"], v[namePrefix+"BANK_ACCOUNT"], v[namePrefix+"MEMO_PREFIX"])
	}
	was, noneBefore := first(saved)
	now, noneNow := first(next)
	others, unreadable := vietqr.ParsePayees(next[list])
	if noneBefore != nil || noneNow != nil || unreadable != nil || bank.SameAccount(was.Account, now.Account) {
		return
	}
	others = slices.DeleteFunc(others, func(p vietqr.Payee) bool {
		return bank.SameAccount(p.Account, was.Account) || bank.SameAccount(p.Account, now.Account)
	})
	var entries []string
	for _, p := range append(others, was) {
		entries = append(entries, strings.TrimSuffix(p.BankName+":"+p.Account+":"+p.MemoPrefix, ":"))
	}
	next[list] = strings.Join(entries, ", ")
}

// Fresh returns a new random value for a key that the shop chooses, and "" for any other setting.
func (s Setting) Fresh() string {
	switch s.check {
	case "key":
		return rand.Text()
	case "signing secret":
		return "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	}
	return ""
}

// Split parts an environment into what the saved layer can hold and the rest. A
// group stays whole in the environment if one of its values cannot be saved, as a private address cannot.
func Split(given Values) (savable, rest Values) {
	given, _ = Inline(merge(given)) // Check reports a file that cannot be read
	stays := map[[2]string]bool{{"", ""}: true}
	groupOf := func(name string) [2]string {
		setting, _ := Describe(name)
		return [2]string{setting.Group, setting.Member}
	}
	part := func() {
		savable, rest = maps.Clone(given), maps.Clone(given)
		maps.DeleteFunc(savable, func(name, _ string) bool { return stays[groupOf(name)] })
		maps.DeleteFunc(rest, func(name, _ string) bool { return !stays[groupOf(name)] })
	}
	part()
	for name := range parse(rest).WithSaved(savable).SetAside {
		stays[groupOf(name)] = true
	}
	part()
	return savable, rest
}

// Over returns upper, with those of lower's values that it would not lock if it were the environment.
func Over(upper, lower Values) Values {
	both, locks := Values{}, &Settings{environment: upper}
	maps.Copy(both, upper)
	for name, text := range lower {
		if !locks.Locked(name) {
			both[name] = text
		}
	}
	return both
}
