package console

import (
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/base/fault"
)

const firstYAML = `- name: my-rule
  enabled: false
  when: order.paid
  if: order.amount >= 1000000
  do:
    - telegram:
        text: "{{ order.code }}: {{ money(order.paid) }}"
`

type yamlView struct {
	Rule    rulebook.Stored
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
	given, err := p.rules.Kinds.Language().ParseYAML([]byte(typedLines(v.posted.Get("yaml"))))
	switch name := v.query("rule"); {
	case err != nil:
	case len(given) != 1:
		err = fault.Invalid("one_rule", "write exactly one rule here")
	case name != "" && given[0].Name != name:
		err = fault.Invalid("rule_renamed", "a rule keeps its name")
	default:
		err = p.save(v, rulebook.Edit{Rule: given[0], Seen: new(v.ruleVersion())})
	}
	if err != nil {
		return p.refuseRule(v, err, p.yamlForm)
	}
	return nil
}
