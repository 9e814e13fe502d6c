package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/page"
)

func (p rulePages) runRoutes() {
	p.route("GET /console/rules/runs", staff.Viewer, p.runsPage)
	p.route("POST /console/rules/runs/dismiss", staff.Owner, p.dismissAll)
	p.route("GET /console/rules/runs/{id}", staff.Viewer, p.runPage)
	p.route("GET /console/rules/runs/{id}/state", staff.Viewer, p.runState)
	p.route("POST /console/rules/runs/{id}/retry", staff.Owner, p.retry)
	p.route("POST /console/rules/runs/{id}/dismiss", staff.Owner, p.dismiss)
}

func runPath(id int64) string { return fmt.Sprint("/console/rules/runs/", id) }

// why is the template "why": a cause in the shop's words, and what another system said.
type why struct {
	Words, Detail string
	Money         find.LikelyMoney // that holds the action up
}

func (p rulePages) why(w run.Why) *why {
	if w.Reason == "" {
		return nil
	}
	if money, held := w.HeldBy(); held {
		return &why{Words: cause.Words(p.Language, w.Code), Money: money}
	}
	return &why{Words: cause.Words(p.Language, w.Code), Detail: w.Detail}
}

// runCard is the template "run".
type runCard struct {
	viewer
	run.Run
	Title, Event string
	Why          *why
	Actions      []actionCard
	Open         bool
	// Of is nil once the rule has been deleted.
	Of *ruleCard
}

// actionCard is the template "action".
type actionCard struct {
	run.Action
	action.Outline
	Title string
	Why   *why
}

func (p rulePages) actionCard(a run.Action) actionCard {
	return actionCard{a, p.rules.Kinds.Describe(a.Sent), p.traits(a.Type).Title, p.why(a.Why)}
}

// Underway reports whether the run waits for anything but its moment.
func (c runCard) Underway() bool {
	return c.Status == run.Waiting && time.Until(c.StartAt) < time.Minute
}

// MayRetry reports whether the person is offered a retry.
func (c runCard) MayRetry() bool {
	return c.IsOwner() && !c.Test && c.Of != nil && c.Of.Enabled && !c.Dropped
}

func (p rulePages) runCards(v *visit, runs []run.Run, rules []rulebook.Stored) []runCard {
	cards := make([]runCard, len(runs))
	for i, r := range runs {
		card := runCard{viewer: v.viewer(), Run: r, Title: r.Rule, Event: p.events(r.EventType), Why: p.why(r.Why), Open: r.NeedsPerson}
		if at := slices.IndexFunc(rules, func(s rulebook.Stored) bool { return s.Name == r.Rule }); at >= 0 {
			card.Of = new(p.card(rules[at]))
			card.Title = card.Of.Title
		}
		for _, a := range r.Actions {
			shown := p.actionCard(a)
			if a.Status == run.Failed && card.MayRetry() && len(shown.Inputs) > 0 {
				shown.Values = nil // its form has them
			}
			card.Actions = append(card.Actions, shown)
		}
		cards[i] = card
	}
	return cards
}

// listRuns is a page of runs. The first of the choices is the default.
func (p rulePages) listRuns(v *visit, ruleName string, choices ...string) (listing[runCard], error) {
	filter := run.Filter{Rule: ruleName, OrderCode: v.query("order"), Before: v.before(), Limit: pageSize}
	switch shown := cmp.Or(v.query("show"), choices[0]); shown {
	case "all":
	case "attention":
		filter.NeedsPerson = true
	default:
		filter.Status = run.Status(shown)
	}
	runs, next, rules, err := p.rules.RunsAndRules(v.ctx, filter)
	return list(v, p.runCards(v, runs, rules), next, choices...), err
}

func (p rulePages) runsPage(v *visit) error {
	runs, err := p.listRuns(v, "", "attention", "all", "waiting", "done", "skipped")
	if err != nil {
		return err
	}
	return show(v, "rule-runs", runs)
}

func (p rulePages) run(v *visit) (run.Run, error) {
	id, err := v.pathID()
	if err != nil {
		return run.Run{}, err
	}
	return p.rules.Get(v.ctx, id)
}

type runView struct {
	Card  runCard
	Watch page.Watch
	Came  []recipe.Pick
}

// fieldsOf returns all that came in a run's custom event.
func fieldsOf(r run.Run) []recipe.Pick {
	var data rule.Value
	if data.UnmarshalJSON(r.Data) != nil {
		return nil
	}
	return recipe.Picks(data)
}

func (p rulePages) runPage(v *visit) error {
	found, err := p.run(v)
	if err != nil {
		return err
	}
	rules, err := p.rules.Rules(v.ctx)
	if err != nil {
		return err
	}
	cards := p.runCards(v, []run.Run{found}, rules)
	cards[0].Open = true
	return show(v, "rule-run", runView{cards[0], page.Watch{URL: runPath(found.ID) + "/state", Version: progress(found)}, fieldsOf(found)})
}

// progress changes whenever an action of the run moves on, or is held up.
func progress(r run.Run) string {
	state := string(r.Status)
	for _, a := range r.Actions {
		state += fmt.Sprint("-", a.Status, a.Code, a.Reason != "")
	}
	return state
}

func (p rulePages) runState(v *visit) error {
	found, err := p.run(v)
	if err != nil {
		return err
	}
	page.State(v.w, progress(found))
	return nil
}

func (p rulePages) retry(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	retry := run.Retry{Action: v.optionalNumber("action"), Retries: v.optionalNumber("retries"), Confirm: v.posted.Has("confirm") || v.posted.Has("confirmed")}
	retry.Values = map[string]string{}
	for field := range v.posted {
		if name, isValue := strings.CutPrefix(field, "value."); isValue {
			retry.Values[name] = v.posted.Get(field)
		}
	}
	err = p.rules.Retry(v.ctx, v.who.Name, id, retry)
	if errors.Is(err, run.ErrSecondReceipt) {
		return p.askOfSecondReceipt(v, runPath(id))
	}
	if fault.Code(err) == "wrong_state" {
		err = fault.Conflict("run_changed", "%v", err)
	}
	if err != nil {
		return v.again(err, p.runPage)
	}
	return v.redirect(runPath(id))
}

func (v *visit) optionalNumber(field string) *int {
	number, err := strconv.Atoi(v.posted.Get(field))
	if err != nil {
		return nil
	}
	return &number
}

func (p rulePages) dismiss(v *visit) error {
	found, err := p.run(v)
	if err != nil {
		return err
	}
	if err := p.rules.Dismiss(v.ctx, v.who.Name, found.ID); err != nil {
		return err
	}
	return v.done(v.back(runPath(found.ID)), "run_dismissed")
}

func (p rulePages) dismissAll(v *visit) error {
	if err := p.rules.DismissUpTo(v.ctx, v.who.Name, v.postedInt("newest")); err != nil {
		return err
	}
	return v.done("/console/rules/runs", "run_dismissed")
}
