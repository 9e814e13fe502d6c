package console

import (
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/staff"
)

func (p rulePages) turnRoutes() {
	p.route("POST /console/rules/rule/{name}/turn", staff.Owner, p.withRule(p.turn))
	p.route("POST /console/rules/rule/{name}/delete", staff.Owner, p.delete)
	p.route("POST /console/rules/rule/{name}/resume", staff.Owner, p.withRule(p.resume))
	p.route("GET /console/rules/rule/{name}/open", staff.Owner, p.withRule(p.offerOpenOrders))
	p.route("POST /console/rules/rule/{name}/open", staff.Owner, p.withRule(p.coverOpenOrders))
}

// askingView shows a form again, to be sent with "confirmed".
type askingView struct {
	Title, Button string
	Lines         []string
	Action, Back  string
	Fields        url.Values
}

func ask(v *visit, view askingView, confirmed string) error {
	view.Action, view.Fields = v.r.URL.RequestURI(), maps.Clone(v.posted)
	view.Fields.Set("confirmed", confirmed)
	return show(v, "rule-ask", view)
}

// ifConfirmed saves a change to a rule, but first asks if it would drop what waits or act on orders at once.
func (p rulePages) ifConfirmed(v *visit, edited rule.Rule, button string, save func() error) error {
	impact, err := p.rules.Impact(v.ctx, edited)
	if err != nil {
		return err
	}
	if seen, err := strconv.Atoi(v.posted.Get("confirmed")); impact == (run.Impact{}) || err == nil && impact.AtOnce <= seen {
		return save()
	}
	view := askingView{Title: p.say("rules.ask"), Button: p.say(button), Back: rulePath(edited.Name)}
	if impact.Dropped > 0 {
		view.Lines = append(view.Lines, p.say("rules.ask_dropped", impact.Dropped))
	}
	if impact.AtOnce > 0 {
		view.Lines = append(view.Lines, p.say("rules.ask_at_once", impact.AtOnce))
	}
	return ask(v, view, strconv.Itoa(impact.AtOnce))
}

func (p rulePages) turn(v *visit, stored rulebook.Stored) error {
	stored.Enabled = v.posted.Get("on") == "true"
	err := p.ifConfirmed(v, stored.Rule, "rules.turn_off", func() error {
		if err := p.rules.Turn(v.ctx, v.who.Name, stored.Name, v.ruleVersion(), stored.Enabled); err != nil {
			return err
		}
		next := rulePath(stored.Name)
		if stored.Enabled {
			if offer, err := p.offer(v, stored); err == nil && (offer.Orders > 0 || len(offer.Calls) > 0) {
				next += "/open" // the rule's page offers it too
			}
		}
		return v.done(next, "rule_"+onOrOff(stored.Enabled))
	})
	if err != nil {
		return p.refuseRule(v, err, p.withRule(p.rulePage))
	}
	return nil
}

func (p rulePages) delete(v *visit) error {
	stored, err := p.rules.Rule(v.ctx, v.r.PathValue("name"))
	if stored.Enabled = false; err == nil {
		err = p.ifConfirmed(v, stored.Rule, "rules.delete", func() error {
			if err := p.rules.Delete(v.ctx, v.who.Name, stored.Name); err != nil {
				return err
			}
			return v.done("/console/rules", "rule_deleted", stored.Name)
		})
	}
	if err != nil {
		return v.again(err, p.list)
	}
	return nil
}

func (p rulePages) resume(v *visit, stored rulebook.Stored) error {
	if err := p.rules.Resume(v.ctx, v.who.Name, stored.Name); err != nil {
		return err
	}
	return v.done(rulePath(stored.Name), "rule_resumed")
}

type offerView struct {
	ruleCard
	run.Offer
	Calls []missedCall
}

type missedCall struct {
	run.Run
	Fields []recipe.Pick
}

// offer is what a rule has passed over.
func (p rulePages) offer(v *visit, stored rulebook.Stored) (view offerView, err error) {
	view.ruleCard = p.card(stored)
	if view.Offer, err = p.rules.OpenOrders(v.ctx, stored.Name); err != nil || !view.OnCalls() {
		return view, err
	}
	missed, err := p.rules.MissedCalls(v.ctx, stored.Name)
	for _, one := range missed {
		filled := slices.DeleteFunc(fieldsOf(one), func(field recipe.Pick) bool { return field.Value == "" })
		view.Calls = append(view.Calls, missedCall{one, filled[:min(len(filled), 4)]})
	}
	return view, err
}

// OnCalls reports whether a hook can start the rule.
func (c ruleCard) OnCalls() bool { return slices.ContainsFunc(c.When, rule.IsCustom) }

func (p rulePages) offerOpenOrders(v *visit, stored rulebook.Stored) error {
	offer, err := p.offer(v, stored)
	if err != nil {
		return err
	}
	return show(v, "rule-open", offer)
}

func (p rulePages) coverOpenOrders(v *visit, stored rulebook.Stored) error {
	if stored.Version != v.ruleVersion() {
		return v.again(fault.Conflict("rule_changed", "the rule has been changed since it was shown"), p.withRule(p.offerOpenOrders))
	}
	if v.posted.Has("shown") {
		return p.decideMissedCalls(v, stored.Name)
	}
	n, err := p.rules.CoverOpenOrders(v.ctx, v.who.Name, stored.Name)
	if err != nil {
		return err
	}
	return v.done(rulePath(stored.Name), "rule_covers", strconv.Itoa(n))
}

func (p rulePages) decideMissedCalls(v *visit, name string) error {
	ids := func(field string) (all []int64) {
		for _, text := range v.posted[field] {
			id, _ := strconv.ParseInt(text, 10, 64) // zero is no run
			all = append(all, id)
		}
		return all
	}
	if err := p.rules.DecideMissedCalls(v.ctx, v.who.Name, name, ids("shown"), ids("chosen")); err != nil {
		return v.again(err, p.withRule(p.offerOpenOrders))
	}
	if more, err := p.rules.MissedCalls(v.ctx, name); err == nil && len(more) > 0 {
		return v.redirect(rulePath(name) + "/open")
	}
	return v.redirect(rulePath(name))
}
