package console

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// settingField is a setting in a form, for the template "setting". The form sends
// NAME, and with it "was.NAME", "file.NAME", "remove.NAME", "make.NAME" and "fresh.NAME";
// also "revision", and NAME in "end".
type settingField struct {
	config.Setting
	Field, Label, Hint string
	Value, Was         string // never a saved secret
	IsSet, Locked      bool
	Options            []choice
	Fresh              string // the key that "make" would save
	Make, Remove, End  bool   // as a refused form had them
	Revision           string // of the settings that the form first showed
	Plain              bool   // it offers neither
	SetAside           string // why the saved value is not in force
	Problem            *problem
}

// Setting returns the field of a setting, with what was typed into it if its form was refused.
func (f frame) Setting(name string) settingField {
	c, posted := f.visit.console, f.visit.posted
	setting, _ := config.Describe(config.FullName(name))
	field := settingField{Setting: setting, Field: config.ShortName(setting.Name), Label: setting.Label(c.Language), Locked: c.Settings.Locked(setting.Name)}
	hint := field.Field
	if setting.Member != "" {
		hint = strings.ToUpper(setting.Group) + hint[strings.LastIndex(hint, "_"):]
	}
	field.Hint, _ = c.site.Find("setting." + hint)
	text := c.setup.Saved.Values[setting.Name]
	if field.Locked {
		text = c.Settings.Text(setting.Name)
	}
	if field.IsSet = text != ""; !setting.Secret {
		field.Value, field.Was = text, text
	}
	if fault := c.Settings.SetAside[setting.Name]; fault != nil {
		field.SetAside = fault.Say(c.Language)
	}
	field.Fresh, field.Revision = setting.Fresh(), strconv.FormatInt(c.setup.Saved.Revision, 10)
	field.End = f.Problem != nil && slices.Contains(posted["end"], field.Field)
	if f.Problem != nil && posted.Has(field.Field) {
		field.Revision = cmp.Or(posted.Get("revision"), field.Revision)
		field.Value, field.Was = posted.Get(field.Field), posted.Get("was."+field.Field)
		field.Make, field.Remove = posted.Has("make."+field.Field), posted.Has("remove."+field.Field)
		if f.Problem.Field == field.Field {
			field.Problem = f.Problem
		}
	}
	field.Options = c.options(setting, field.Value)
	return field
}

// Bare takes the offers to make or remove a secret off a field.
func (f settingField) Bare() settingField {
	f.Plain = true
	return f
}

func (c *Console) options(setting config.Setting, chosen string) (options []choice) {
	values := setting.Choices
	if setting.Name == "TINGTING_BANK" {
		values = vietqr.BankNames()
	}
	if len(values) == 0 {
		return nil
	}
	word := func(value string) string {
		text, _ := c.site.Find("choice." + config.ShortName(setting.Name) + "." + value)
		return cmp.Or(text, value)
	}
	options = append(options, choice{"", word(setting.Default)})
	for _, value := range values {
		if value != setting.Default || value == chosen {
			options = append(options, choice{value, word(value)})
		}
	}
	if chosen != "" && !slices.Contains(values, chosen) { // such as a bank's other name, from the command
		options = append(options, choice{chosen, chosen})
	}
	return options
}

// AsksPassword reports whether a form that saves these settings should have the template "password-again".
func (f frame) AsksPassword(names ...string) bool {
	c, lately := f.visit.console, f.visit.typedPasswordLately()
	return slices.ContainsFunc(names, func(name string) bool {
		setting, _ := config.Describe(config.FullName(name))
		return setting.Guarded && !c.Settings.Locked(setting.Name) && (!lately || c.setup.Saved.Values[setting.Name] != "")
	})
}

// edited returns what a form changes of these settings. A field that was left as
// the page showed it changes nothing, so an old page undoes nobody's save.
func (v *visit) edited(names ...string) config.Values {
	values := config.Values{}
	for _, name := range names {
		field := config.ShortName(name)
		typed := strings.TrimSpace(v.posted.Get(field))
		switch file, uploaded := v.uploads["file."+field]; {
		case uploaded:
			values[field] = string(file.Content)
		case v.posted.Has(field) && typed != v.posted.Get("was."+field):
			values[field] = typed
		case v.posted.Has("make." + field):
			values[field] = v.posted.Get("fresh." + field)
		case v.posted.Has("remove." + field):
			values[field] = ""
		}
	}
	return values
}

type settingsPageView struct {
	Page, Title, Lead string
	Only              string // the one setting that a link has asked for
	Names             []string
	Open              bool // some setting is not locked
}

func (c *Console) settingsPage(v *visit) error {
	page := v.r.PathValue("page")
	view := settingsPageView{Page: page, Title: c.pageTitle(page), Only: v.query("only")}
	for _, setting := range config.OnPage(page) {
		noOldKey := setting.IsTwin() && c.Settings.Text(setting.Name)+c.setup.Saved.Values[setting.Name] == ""
		if noOldKey || view.Only != "" && view.Only != config.ShortName(setting.Name) {
			continue
		}
		view.Names, view.Open = append(view.Names, setting.Name), view.Open || !c.Settings.Locked(setting.Name)
		view.Lead, _ = c.site.Find("settings.lead." + setting.Group)
	}
	if len(view.Names) == 0 {
		return errNoPage
	}
	return show(v, "settings-page", view)
}

// madeKey is shown once, in the answer to the form that saved it.
type madeKey struct{ Label, Value string }

type madeKeysView struct {
	Keys []madeKey
	Next string
}

func (c *Console) saveSettingsPage(v *visit) error {
	var names []string
	for _, setting := range config.OnPage(v.r.PathValue("page")) {
		names = append(names, setting.Name)
	}
	if len(names) == 0 {
		return errNoPage
	}
	v.here = ownPage(v.r.URL.RequestURI())
	return v.saveForm(v.edited(names...), c.settingsPage, v.here.String())
}

// saveForm saves, and goes on to next; or shows the keys that it made, or the form's page with its refusal.
func (v *visit) saveForm(values config.Values, page route, next string) error {
	result, err := v.saveSettings(values)
	if err != nil {
		return v.again(err, page)
	}
	made := madeKeysView{Next: next}
	for _, field := range slices.Sorted(maps.Keys(values)) {
		if setting, _ := config.Describe(config.FullName(field)); v.posted.Has("make."+field) && values[field] != "" && values[field] == v.posted.Get("fresh."+field) {
			made.Keys = append(made.Keys, madeKey{setting.Label(v.console.Language), values[field]})
		}
	}
	if len(made.Keys) > 0 {
		return show(v, "settings-keys", made)
	}
	return v.confirmSave(next, result)
}

func (v *visit) confirmSave(to string, result saved.Result) error {
	switch {
	case result.Unfinished != nil:
		return v.confirm(to, confirmation{Act: "settings_unfinished", Pending: true, Link: link{"settings.checks", settingsPath + "/checks"}})
	case len(result.Edits) == 0:
		return v.done(to, "settings_same")
	case slices.ContainsFunc(result.Edits, func(e saved.Edit) bool { return e.Name == "TINGTING_BANK_ACCOUNT" && e.From != "" && e.To != "" }):
		return v.done(to, "account_replaced")
	}
	return v.done(to, "settings_saved")
}
