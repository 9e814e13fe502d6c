// Package recipe makes the common rules from the answers to a short form.
package recipe

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/automation/zalo"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/service/sheets"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Recipe makes a rule from the answers to a short form.
type Recipe struct {
	Name      string
	Action    string // the kind of action that it needs
	Questions []Question
	build     func(*form) rule.Rule
}

// Question is a field of a recipe's form.
type Question struct {
	Name, Default string
	// Parameter is the template of a value that a Zalo message can carry. The
	// answer is that value's name in the shop's template, or empty to leave it out.
	Parameter string
}

// Answers are a recipe's name, and what was typed into its form.
type Answers struct {
	Recipe string            `json:"recipe"`
	Values map[string]string `json:"values"`
}

// AnswerError blames one answer.
type AnswerError struct {
	Question string
	Err      error
}

func (e AnswerError) Error() string { return e.Err.Error() }
func (e AnswerError) Unwrap() error { return e.Err }

// Find returns the recipe of this name, in the shop's language.
func Find(language i18n.Language, name string) (Recipe, error) {
	all := All(language)
	if i := slices.IndexFunc(all, func(recipe Recipe) bool { return recipe.Name == name }); i >= 0 {
		return all[i], nil
	}
	return Recipe{}, fault.NotFound("unknown_recipe", "there is no such recipe")
}

// Cook makes a rule that is off. A fault in an answer is an AnswerError.
func (r Recipe) Cook(language i18n.Language, name string, values map[string]string) (rule.Rule, error) {
	f := &form{Language: language, recipe: r, values: values}
	made := r.build(f)
	made.Name = name
	return made, f.err
}

// do is one action, without the fields that are empty.
func do(kind string, fields ...rule.Field) []rule.Action {
	return []rule.Action{{Kind: kind, Fields: rule.Object(filled(fields...)...)}}
}

func filled(fields ...rule.Field) []rule.Field {
	return slices.DeleteFunc(fields, func(f rule.Field) bool { return f.Value.String() == "" })
}

func text(name, value string) rule.Field { return rule.Field{Name: name, Value: rule.Text(value)} }

func object(name string, fields ...rule.Field) rule.Field {
	return rule.Field{Name: name, Value: rule.Object(fields...)}
}

// form reads answers, and keeps the first fault.
type form struct {
	i18n.Language
	recipe Recipe
	values map[string]string
	err    error
}

func (f *form) refuse(question, code, message string) {
	if f.err == nil {
		f.err = AnswerError{question, fault.Invalid(code, "%s", message)}
	}
}

func (f *form) answer(question string) string { return plain.Line(f.values[question]) }

// text is an answer that will not be read as a template.
func (f *form) text(question string) string {
	answer := f.answer(question)
	if answer == "" || strings.Contains(answer, "{{") {
		f.refuse(question, "answer_missing", "this needs an answer, without {{")
	}
	return answer
}

func (f *form) hours() rule.Wait {
	hours, err := strconv.Atoi(f.answer("hours"))
	if err != nil || hours < 1 || hours > 8760 {
		f.refuse("hours", "invalid_hours", "give a whole number of hours, from 1 to 8760")
	}
	return rule.Wait(fmt.Sprint(hours, "h"))
}

func (f *form) amount() int64 {
	amount, err := bank.ReadAmount(f.answer("least"))
	if err != nil {
		f.refuse("least", fault.Code(err), err.Error())
	}
	return amount
}

func (f *form) chat() string {
	if !telegram.IsChat(f.answer("chat")) {
		f.refuse("chat", "invalid_chat", "give a chat's id, such as 123456789")
	}
	return f.answer("chat")
}

var parameterName = regexp.MustCompile(`^\w+$`)

func (f *form) zalo() []rule.Action {
	if !zalo.IsID(f.answer("template")) {
		f.refuse("template", "invalid_template", "give the template's id, such as 412345")
	}
	var data []rule.Field
	for _, q := range f.recipe.Questions {
		// Zalo's editor shows a parameter as <name>.
		name := strings.Trim(f.answer(q.Name), "<> ")
		if q.Parameter == "" || name == "" {
			continue
		}
		if len(name) > 100 || !parameterName.MatchString(name) || !rule.Object(data...).Get(name).IsZero() {
			f.refuse(q.Name, "invalid_parameter", "give the parameter's name as it is in the template, and only once")
		}
		data = append(data, text(name, q.Parameter))
	}
	return do("zalo", text("template", f.answer("template")), object("data", data...), text("oa", f.answer("oa")))
}

// sheet writes one row per value of the first column.
func (f *form) sheet(columns ...rule.Field) []rule.Action {
	id := sheets.IDOf(f.answer("spreadsheet"))
	if !sheets.IsID(id) {
		f.refuse("spreadsheet", "invalid_spreadsheet", "paste the link of a Google Sheet")
	}
	return do("sheet", text("spreadsheet", id), text("tab", f.text("tab")), text("key", columns[0].Name), object("row", columns...))
}

func (f *form) column(vietnamese, english, expression string) rule.Field {
	return text(f.Say(vietnamese, english), "{{ "+expression+" }}")
}
