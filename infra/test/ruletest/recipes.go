package ruletest

import (
	"encoding/json"
	"maps"
	"net/http"
	"testing"

	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
)

// Cook makes a recipe's rule, under the recipe's name. A question without an answer takes the recipe's own.
func Cook(t testing.TB, language i18n.Language, name string, answers map[string]string) rule.Rule {
	t.Helper()
	found, err := recipe.Find(language, name)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, q := range found.Questions {
		all[q.Name] = q.Default
	}
	maps.Copy(all, answers)
	made, err := found.Cook(language, name, all)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

// TurnOnRecipe saves what Cook makes, turned on, and returns it.
func (s *Shop) TurnOnRecipe(name string, answers map[string]string) rule.Rule {
	s.T.Helper()
	made := Cook(s.T, i18n.English, name, answers)
	made.Enabled = true
	body, _ := json.Marshal(made)
	s.OK(http.MethodPut, "/v1/rules/"+name, string(body))
	return made
}
