package console

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/sheet"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/service/zalo"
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
func (p rulePages) edited(v *visit) (rulebook.Stored, error) {
	if v.query("rule") == "" {
		return rulebook.Stored{}, nil
	}
	return p.rules.Rule(v.ctx, v.query("rule"))
}

func madeBy(r recipe.Recipe) func(rulebook.Stored) bool {
	return func(s rulebook.Stored) bool { return s.Recipe != nil && s.Recipe.Recipe == r.Name }
}

// cooking is a recipe's form and the rule that it changes. A new rule has only a name.
type cooking struct {
	recipe.Recipe
	stored   rulebook.Stored
	siblings []rulebook.Stored // all that the recipe has made
}

// cooking makes a second rule from a recipe only if another is asked for. A twin would send everything twice.
func (p rulePages) cooking(v *visit) (c cooking, err error) {
	if c.Recipe, err = recipe.Find(p.Language, v.r.PathValue("recipe")); err != nil {
		return c, err
	}
	if c.stored, err = p.edited(v); err != nil {
		return c, err
	}
	all, err := p.rules.Rules(v.ctx)
	for _, one := range all {
		if madeBy(c.Recipe)(one) {
			c.siblings = append(c.siblings, one)
		}
	}
	sentBefore := slices.IndexFunc(c.siblings, func(s rulebook.Stored) bool { return s.Name == v.posted.Get("name") })
	switch {
	case c.stored.Name != "":
	case sentBefore >= 0:
		c.stored = c.siblings[sentBefore]
	case len(c.siblings) > 0 && v.query("another") == "":
		c.stored = c.siblings[0]
	default:
		c.stored.Name = freeName(all, c.Name)
	}
	return c, err
}

func freeName(all []rulebook.Stored, wanted string) string {
	name := wanted
	for n := 2; slices.ContainsFunc(all, func(s rulebook.Stored) bool { return s.Name == name }); n++ {
		name = fmt.Sprint(wanted, "-", n)
	}
	return name
}

type choice struct{ Value, Label string }

// question is a field of a recipe's form. Its name there starts with rule_.
type question struct {
	Name, Value string
	Choices     []choice
}

type recipeView struct {
	recipe.Recipe
	Rule                  rulebook.Stored // of version zero if it is new
	Lacks, GoogleAccount  string
	SetUpPath, PayAddress string
	Questions, Parameters []question
	Blanks                []recipe.Blank
}

func (p rulePages) recipeForm(v *visit) error {
	c, err := p.cooking(v)
	if err != nil {
		return err
	}
	view := recipeView{Recipe: c.Recipe, Rule: c.stored, Lacks: p.rules.Kinds.Named(c.Action).Lacks(), Blanks: recipe.Blanks(p.Language)}
	view.SetUpPath = whereToSet(view.Lacks)
	for _, asked := range c.Questions {
		q := question{Name: "rule_" + asked.Name, Value: asked.Default}
		switch {
		case v.posted.Has(q.Name):
			q.Value = plain.Text(v.posted.Get(q.Name))
		case c.stored.Recipe != nil:
			q.Value = c.stored.Recipe.Values[asked.Name]
		case asked.Name == "chat" && v.who.TelegramID != 0:
			q.Value = strconv.FormatInt(v.who.TelegramID, 10)
		}
		if q.Choices, err = p.choices(v, asked.Name); err != nil {
			return err
		}
		switch asked.Name {
		case "zalo_link":
			view.PayAddress = v.origin() + "/pay/"
		case "letter":
			view.Blanks = c.LetterBlanks(p.Language)
		case "spreadsheet":
			view.GoogleAccount = sheet.Account(p.settings)
		}
		if asked.Parameter != "" {
			view.Parameters = append(view.Parameters, q)
		} else if asked.Name != "oa" || len(q.Choices) > 1 {
			view.Questions = append(view.Questions, q)
		}
	}
	return show(v, "rule-recipe", view)
}

func (p rulePages) choices(v *visit, question string) (all []choice, _ error) {
	switch question {
	case "event":
		for _, name := range rule.EventTypes {
			all = append(all, choice{name, p.words("event.", name)})
		}
	case "endpoint":
		for _, name := range slices.Sorted(maps.Keys(p.settings.Endpoints)) {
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
	c, err := p.cooking(v)
	if err != nil {
		return err
	}
	answers := v.answersTo(c.Recipe)
	made, err := c.Cook(p.Language, c.stored.Name, answers.Values)
	if made.Enabled = c.stored.Enabled; err == nil {
		err = p.saveCooked(v, c, rulebook.Edit{Rule: made, Seen: new(v.ruleVersion()), Recipe: &answers})
	}
	if err != nil {
		return p.refuseRule(v, err, p.recipeForm)
	}
	return nil
}

func (v *visit) answersTo(r recipe.Recipe) recipe.Answers {
	answers := recipe.Answers{Recipe: r.Name, Values: map[string]string{}}
	for _, q := range r.Questions {
		answers.Values[q.Name] = plain.Cut(typedLines(v.posted.Get("rule_"+q.Name)), 5000)
	}
	return answers
}

func (p rulePages) saveCooked(v *visit, c cooking, edit rulebook.Edit) error {
	for _, twin := range c.siblings {
		if twin.Name != edit.Name && maps.Equal(twin.Recipe.Values, edit.Recipe.Values) {
			return v.done(rulePath(twin.Name), "rule_twin")
		}
	}
	// The form offers every value that a template could need, so one that is missing is said now, and not when the rule is turned on.
	if _, err := p.rules.Accepts(v.ctx, edit.Do[0]); errors.As(err, &zalo.MissingParameters{}) {
		return fieldError{rule.Refuse("", err), "rule_template"}
	}
	if *edit.Seen == 0 && !c.stored.Enabled { // the form of a new rule, sent again after Back
		edit.Seen = &c.stored.Version
	}
	return p.save(v, edit)
}

// typedLines is a textarea's text, whose line breaks a browser sends as CR LF.
func typedLines(text string) string { return plain.Text(strings.ReplaceAll(text, "\r\n", "\n")) }

func (p rulePages) save(v *visit, edit rulebook.Edit) error {
	return p.ifConfirmed(v, edit.Rule, "rules.save_anyway", func() error {
		if _, err := p.rules.Save(v.ctx, v.who.Name, edit); err != nil {
			return err
		}
		return v.done(rulePath(edit.Name)+"/preview", "rule_saved_"+onOrOff(edit.Enabled))
	})
}
