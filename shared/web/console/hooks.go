package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/page"
)

const hooksPath = "/console/rules/hooks"

// In each of these pages, "for" names the recipe: what it is that calls the hook.
func (p rulePages) hookRoutes() {
	p.route("GET "+hooksPath, staff.Owner, withSaved(p.hooksPage))
	p.route("POST "+hooksPath, staff.Owner, withSaved(p.addHook))
	p.route("GET "+hooksPath+"/{name}", staff.Owner, withSaved(p.hookPage))
	p.route("POST "+hooksPath+"/{name}", staff.Owner, withSaved(p.saveHookRule))
	p.route("POST "+hooksPath+"/{name}/key", staff.Owner, withSaved(p.renewHookKey))
	p.route("GET "+hooksPath+"/{name}/state", staff.Owner, p.hookState)
}

func hookPath(name, recipeName string) string { return hooksPath + "/" + name + "?for=" + recipeName }

func hookSetting(name string) string { return "HOOK_" + strings.ToUpper(name) + "_KEY" }

// hookRecipe returns the recipe of this name, or else that of a form.
func hookRecipe(name string) recipe.Recipe {
	all := recipe.ForHooks()
	return all[max(slices.IndexFunc(all, func(r recipe.Recipe) bool { return r.Name == name }), 0)]
}

type hooksView struct {
	Hooks   []hookLine
	Recipes []recipe.Recipe
	Chosen  string
}

type hookLine struct {
	Name string
	Last *hook.Call
}

func (p rulePages) hooksPage(v *visit) error {
	names := slices.Sorted(maps.Keys(p.Settings.Hooks))
	calls, err := hook.LastCalls(names...).From(v.ctx, p.DB)
	if err != nil {
		return err
	}
	view := hooksView{Recipes: recipe.ForHooks(), Chosen: hookRecipe(v.posted.Get("for")).Name}
	for _, name := range names {
		line := hookLine{Name: name}
		if call, called := calls[name]; called {
			line.Last = &call
		}
		view.Hooks = append(view.Hooks, line)
	}
	return show(v, "hooks", view)
}

func (p rulePages) addHook(v *visit) error {
	made := hookRecipe(v.posted.Get("for"))
	name := cmp.Or(memberName(v.posted.Get("hook_name")), strings.TrimSuffix(made.Name, "-order"))
	// The key is in the form, so a second tap finds its own.
	if key := p.Settings.Hooks[name].Key; key != "" && !inbound.SameSecret(v.posted.Get("key"), key) {
		return v.again(fieldError{fault.Conflict("hook_exists", "there is a hook of this name"), "hook_name"}, p.hooksPage)
	}
	if len(config.OnPage("hook-"+name)) == 0 {
		return v.again(fieldError{fault.Invalid("invalid_member", "the name must be up to 40 letters and digits"), "hook_name"}, p.hooksPage)
	}
	return p.saveHookKey(v, name, made, p.hooksPage)
}

func (p rulePages) renewHookKey(v *visit) error {
	h, err := p.hook(v)
	if err != nil {
		return err
	}
	return p.saveHookKey(v, h.Name, h.Recipe, p.hookPage)
}

type hookKeyView struct{ Name, Recipe, Address, Key, Script, Next string }

// saveHookKey answers with the only page that ever shows the key.
func (p rulePages) saveHookKey(v *visit, name string, made recipe.Recipe, form route) error {
	key := v.posted.Get("key")
	if key == "" {
		return v.again(errNothingPasted, form)
	}
	if _, err := v.saveSettings(config.Values{hookSetting(name): key}); err != nil {
		return v.again(err, form)
	}
	address := v.origin() + hook.Path + name
	return show(v, "hook-key", hookKeyView{name, made.Name, address + "?key=" + url.QueryEscape(key), key, hook.AppsScript(address, key), hookPath(name, made.Name)})
}

// shopHook is a hook, and the rule that a recipe has made or would make for it.
type shopHook struct {
	Name   string
	Recipe recipe.Recipe
	Rule   rulebook.Stored // of version zero if it is new
	// Others are the rest of the rules that its calls start.
	Others []ruleCard
}

// InYAML reports whether the hook's orders are made by a rule that no form can edit. A second one would race it.
func (h shopHook) InYAML() bool {
	makesOrder := func(do rule.Action) bool { return do.Kind == h.Recipe.Action }
	return h.Rule.Version == 0 && slices.ContainsFunc(h.Others, func(other ruleCard) bool { return slices.ContainsFunc(other.Do, makesOrder) })
}

func (p rulePages) hook(v *visit) (h shopHook, err error) {
	if h.Name = v.r.PathValue("name"); p.Settings.Hooks[h.Name].Key == "" {
		return h, fault.NotFound("unknown_hook", "there is no such hook")
	}
	all, err := p.rules.Rules(v.ctx)
	h.Rule.Name = freeName(all, "hook-"+h.Name)
	usual := h.Name + "-order"
	for _, one := range all {
		if one.Recipe != nil && one.Recipe.Values[recipe.HookAnswer] == h.Name {
			h.Rule, usual = one, one.Recipe.Recipe
		} else if one.When.Has(hook.Event(h.Name)) {
			h.Others = append(h.Others, p.card(one))
		}
	}
	h.Recipe = hookRecipe(cmp.Or(v.query("for"), usual))
	return h, err
}

type hookView struct {
	shopHook
	Recipes   []recipe.Recipe
	Last      *hook.Call
	Picks     []recipe.Pick
	Questions []question // none while they need a call to pick from
	Watch     page.Watch
	Setting   string
}

// lastCall returns nil if there is none, and a version that changes with each.
func (p rulePages) lastCall(v *visit) (_ *hook.Call, version string, _ error) {
	name := v.r.PathValue("name")
	calls, err := hook.LastCalls(plain.Text(name)).From(v.ctx, p.DB)
	if call, called := calls[name]; called {
		return &call, call.At.UTC().Format(time.RFC3339Nano), nil
	}
	return nil, "", err
}

func (p rulePages) hookState(v *visit) error {
	_, version, err := p.lastCall(v)
	if err == nil {
		page.State(v.w, version)
	}
	return err
}

func (p rulePages) hookPage(v *visit) error {
	h, err := p.hook(v)
	if err != nil {
		return err
	}
	view := hookView{shopHook: h, Recipes: recipe.ForHooks(), Setting: hookSetting(h.Name), Watch: page.Watch{URL: hooksPath + "/" + h.Name + "/state"}}
	if view.Last, view.Watch.Version, err = p.lastCall(v); err != nil {
		return err
	}
	if view.Last != nil {
		view.Picks = recipe.Picks(view.Last.Data)
	}
	answers := recipe.Suggest(view.Picks)
	isKept := h.Rule.Recipe != nil && h.Rule.Recipe.Recipe == h.Recipe.Name
	if isKept {
		answers = h.Rule.Recipe.Values
	}
	if len(view.Picks) > 0 || isKept || !slices.ContainsFunc(h.Recipe.Questions, recipe.Question.IsPick) {
		for _, asked := range h.Recipe.Questions {
			view.Questions = append(view.Questions, p.hookQuestion(v, asked, answers, view.Picks))
		}
	}
	return show(v, "hook", view)
}

func (p rulePages) hookQuestion(v *visit, asked recipe.Question, answers map[string]string, picks []recipe.Pick) question {
	q := question{Name: "rule_" + asked.Name, Value: cmp.Or(answers[asked.Name], asked.Default)}
	if v.posted.Has(q.Name) {
		q.Value = plain.Text(v.posted.Get(q.Name))
	}
	if !asked.IsPick() {
		return q
	}
	q.Choices = []choice{{"", p.say("hooks.no_field")}}
	for _, pick := range picks {
		q.Choices = append(q.Choices, choice{pick.Path, plain.Quote(pick.Label, 40) + ": " + plain.Quote(pick.Value, 30)})
	}
	// The last call may lack a field that others have.
	if !slices.ContainsFunc(q.Choices, func(c choice) bool { return c.Value == q.Value }) {
		q.Choices = append(q.Choices, choice{q.Value, plain.Quote(strings.Join(recipe.Steps(q.Value), " › "), 70)})
	}
	return q
}

func (p rulePages) saveHookRule(v *visit) error {
	h, err := p.hook(v)
	if err != nil {
		return err
	}
	if h.InYAML() {
		return v.again(fault.Conflict("rule_exists", "another rule already makes this hook's orders"), p.hookPage)
	}
	answers := v.answersTo(h.Recipe)
	answers.Values[recipe.HookAnswer] = h.Name
	made, err := h.Recipe.Cook(p.Language, h.Rule.Name, answers.Values)
	if made.Enabled = h.Rule.Enabled; err == nil {
		seen := v.ruleVersion()
		if seen == 0 && !made.Enabled { // the form of a new rule, sent again after Back
			seen = h.Rule.Version
		}
		err = p.save(v, rulebook.Edit{Rule: made, Seen: &seen, Recipe: &answers})
	}
	if err != nil {
		return p.refuseRule(v, err, p.hookPage)
	}
	return nil
}
