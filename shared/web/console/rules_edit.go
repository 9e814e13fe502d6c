package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/token"
)

// Both forms make a new rule, or with ?rule=NAME change that one.
func (p rulePages) editRoutes() {
	p.route("GET /console/rules/recipes/{recipe}", staff.Owner, p.recipeForm)
	p.route("POST /console/rules/recipes/{recipe}", staff.Owner, p.saveRecipe)
	p.route("GET /console/rules/yaml", staff.Owner, p.yamlForm)
	p.route("POST /console/rules/yaml", staff.Owner, p.saveYAML)
}

// edited returns the rule that a form changes, or the zero one.
func (p rulePages) edited(v *visit) (automation.Stored, error) {
	if v.query("rule") == "" {
		return automation.Stored{}, nil
	}
	return p.rules.Get(v.ctx, v.query("rule"))
}

type choice struct{ Value, Label string }

// question is a field of a recipe's form. Its name there starts with rule_.
type question struct {
	Name, Value string
	Choices     []choice
}

type recipeView struct {
	automation.Recipe
	Rule                  string
	Version               int
	IsNew                 bool
	Lacks, GoogleAccount  string
	PayAddress            string
	Questions, Parameters []question
}

func (p rulePages) recipeForm(v *visit) error {
	recipe, err := p.rules.FindRecipe(v.r.PathValue("recipe"))
	if err != nil {
		return err
	}
	stored, err := p.edited(v)
	if err != nil {
		return err
	}
	view := recipeView{Recipe: recipe, Rule: stored.Name, Version: stored.Version, IsNew: stored.Name == "", Lacks: p.rules.Lacks(recipe.Action)}
	if view.IsNew {
		if view.Rule, err = p.freeName(v, recipe.Name); err != nil {
			return err
		}
	}
	if recipe.Action == rule.DoSheet {
		view.GoogleAccount = p.rules.GoogleAccount()
	}
	for _, asked := range recipe.Questions {
		q := question{Name: "rule_" + asked.Name, Value: asked.Default}
		switch {
		case v.posted.Has(q.Name):
			q.Value = plain.Text(v.posted.Get(q.Name))
		case stored.Recipe != nil:
			q.Value = stored.Recipe.Values[asked.Name]
		case asked.Name == "chat" && v.who.TelegramID != 0:
			q.Value = strconv.FormatInt(v.who.TelegramID, 10)
		}
		if q.Choices, err = p.choices(v, asked.Name); err != nil {
			return err
		}
		if asked.Name == "zalo_link" {
			view.PayAddress = v.origin() + "/pay/"
		}
		if asked.Parameter != "" {
			view.Parameters = append(view.Parameters, q)
		} else if asked.Name != "oa" || len(q.Choices) > 1 {
			view.Questions = append(view.Questions, q)
		}
	}
	return show(v, "rule-recipe", view)
}

func (p rulePages) freeName(v *visit, stem string) (string, error) {
	all, err := p.rules.List(v.ctx)
	name := stem
	for n := 2; slices.ContainsFunc(all, func(s automation.Stored) bool { return s.Name == name }); n++ {
		name = fmt.Sprint(stem, "-", n)
	}
	return name, err
}

func (p rulePages) choices(v *visit, question string) (all []choice, _ error) {
	switch question {
	case "event":
		for _, name := range rule.EventTypes {
			all = append(all, choice{name, p.words("event.", name)})
		}
	case "endpoint":
		for _, name := range p.rules.Endpoints() {
			all = append(all, choice{name, name})
		}
	case "oa":
		accounts, err := p.Tokens.Accounts(v.ctx)
		for _, account := range accounts {
			if account.State != token.Exported {
				all = append(all, choice{account.OAID, strings.TrimSpace(account.Name + " " + account.OAID)})
			}
		}
		return all, err
	}
	return all, nil
}

func (p rulePages) saveRecipe(v *visit) error {
	recipe, err := p.rules.FindRecipe(v.r.PathValue("recipe"))
	if err != nil {
		return err
	}
	stored, err := p.edited(v)
	if err != nil {
		return err
	}
	answers := automation.Answers{Recipe: recipe.Name, Values: map[string]string{}}
	for _, q := range recipe.Questions {
		answers.Values[q.Name] = plain.Cut(typedLines(v.posted.Get("rule_"+q.Name)), 5000)
	}
	made, err := p.rules.Cook(v.ctx, cmp.Or(stored.Name, v.posted.Get("name")), answers)
	if made.Enabled = stored.Enabled; err == nil {
		_, err = p.rules.Save(v.ctx, v.who.Name, automation.Edit{Rule: made, Seen: new(v.ruleVersion()), Recipe: &answers})
	}
	if wrong, ok := errors.AsType[automation.AnswerError](err); ok {
		err = fieldError{err, "rule_" + wrong.Question}
	}
	if err != nil {
		return p.refuseRule(v, err, p.recipeForm)
	}
	return p.saved(v, made)
}

// typedLines is a textarea's text, whose line breaks a browser sends as CR LF.
func typedLines(text string) string { return plain.Text(strings.ReplaceAll(text, "\r\n", "\n")) }

func (p rulePages) saved(v *visit, saved rule.Rule) error {
	return v.done(rulePath(saved.Name)+"/preview", "rule_saved_"+onOrOff(saved.Enabled))
}

const firstYAML = `- name: my-rule
  enabled: false
  when: order.paid
  if: order.amount >= 1000000
  do:
    - telegram:
        text: "{{ order.code }}: {{ money(order.paid) }}"
`

type yamlView struct {
	Rule    automation.Stored
	Version int
	Text    string
	// Theirs is the rule as someone else has saved it meanwhile.
	Theirs string
}

func (p rulePages) yamlForm(v *visit) error {
	stored, err := p.edited(v)
	if err != nil {
		return err
	}
	view := yamlView{Rule: stored, Version: stored.Version, Text: firstYAML}
	if stored.Name != "" {
		text, err := rule.YAML(stored.Rule)
		if err != nil {
			return err
		}
		view.Text = string(text)
	}
	if v.posted.Has("yaml") {
		if v.ruleVersion() != stored.Version {
			view.Theirs = view.Text
		}
		view.Text = typedLines(v.posted.Get("yaml"))
	}
	return show(v, "rule-yaml", view)
}

func (p rulePages) saveYAML(v *visit) error {
	given, err := rule.ParseYAML([]byte(typedLines(v.posted.Get("yaml"))))
	switch name := v.query("rule"); {
	case err != nil:
	case len(given) != 1:
		err = fault.Invalid("one_rule", "write exactly one rule here")
	case name != "" && given[0].Name != name:
		err = fault.Invalid("rule_renamed", "a rule keeps its name")
	default:
		_, err = p.rules.Save(v.ctx, v.who.Name, automation.Edit{Rule: given[0], Seen: new(v.ruleVersion())})
	}
	if err != nil {
		return p.refuseRule(v, err, p.yamlForm)
	}
	return p.saved(v, given[0])
}
