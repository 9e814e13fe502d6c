package ruletest

import (
	"encoding/json"
	"net/http"

	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
)

// Cook makes a recipe's rule, under the recipe's name. With nil for answers, it takes the recipe's own.
func (s *Shop) Cook(name string, answers map[string]string) rule.Rule {
	s.T.Helper()
	found, err := recipe.Find(i18n.English, name)
	if err != nil {
		s.T.Fatal(err)
	}
	if answers == nil {
		answers = map[string]string{}
		for _, q := range found.Questions {
			answers[q.Name] = q.Default
		}
	}
	made, err := found.Cook(i18n.English, name, answers)
	if err != nil {
		s.T.Fatal(err)
	}
	return made
}

// TurnOnRecipe saves what Cook makes, turned on, and returns it.
func (s *Shop) TurnOnRecipe(name string, answers map[string]string) rule.Rule {
	s.T.Helper()
	made := s.Cook(name, answers)
	made.Enabled = true
	body, _ := json.Marshal(made)
	s.OK(http.MethodPut, "/v1/rules/"+name, string(body))
	return made
}
