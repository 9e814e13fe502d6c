package console

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strconv"

	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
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
	p.addOrderSection(p.orderSection)
}

func runPath(id int64) string { return fmt.Sprint("/console/rules/runs/", id) }

// runCard is the template "run".
type runCard struct {
	viewer
	automation.Run
	Title, Event, Why string
	Actions           []actionCard
	Open              bool
	// Of is nil once the rule has been deleted.
	Of *ruleCard
}

// actionCard is the template "action".
type actionCard struct {
	automation.RunAction
	automation.Outline
	Why string
}

func (p rulePages) actionCard(a automation.RunAction) actionCard {
	return actionCard{a, automation.OutlineOf(a.Sent), rule.Reason(a.Reason).In(p.Language)}
}

// MayRetry reports whether the person is offered a retry.
func (c runCard) MayRetry() bool {
	return c.IsOwner() && !c.Test && c.Of != nil && c.Of.Enabled && !c.Dropped()
}

// isRoutine is true when a recipe passed over an event that was never its business, such as a receipt's rule over a new title.
func (c runCard) isRoutine() bool {
	return c.Of != nil && c.Of.Recipe != nil && c.Of.Before+c.Of.After == "" && len(c.Actions) == 0 && c.Reason == string(rule.ConditionFalse)
}

func (p rulePages) runCards(v *visit, runs []automation.Run) ([]runCard, error) {
	if len(runs) == 0 {
		return nil, nil
	}
	all, err := p.rules.List(v.ctx)
	rules := map[string]*ruleCard{}
	for _, stored := range all {
		rules[stored.Name] = new(p.card(stored))
	}
	cards := make([]runCard, len(runs))
	for i, run := range runs {
		card := runCard{viewer: v.viewer(), Run: run, Title: run.Rule, Of: rules[run.Rule], Open: run.NeedsPerson}
		card.Event, card.Why = p.words("event.", run.EventType), rule.Reason(run.Reason).In(p.Language)
		if card.Of != nil {
			card.Title = card.Of.Title
		}
		for _, a := range run.Actions {
			card.Actions = append(card.Actions, p.actionCard(a))
		}
		cards[i] = card
	}
	return cards, err
}

// listRuns is a page of runs. The first of the choices is the default.
func (p rulePages) listRuns(v *visit, ruleName string, choices ...string) (listing[runCard], error) {
	filter := automation.RunFilter{Rule: ruleName, OrderCode: v.query("order"), Before: v.before(), Limit: pageSize}
	switch shown := cmp.Or(v.query("show"), choices[0]); shown {
	case "all":
	case "attention":
		filter.NeedsPerson = true
	default:
		filter.Status = automation.Status(shown)
	}
	runs, next, err := p.rules.Runs(v.ctx, filter)
	if err != nil {
		return listing[runCard]{}, err
	}
	cards, err := p.runCards(v, runs)
	return list(v, cards, next, choices...), err
}

func (p rulePages) runsPage(v *visit) error {
	runs, err := p.listRuns(v, "", "attention", "all", "waiting", "done", "skipped")
	if err != nil {
		return err
	}
	return show(v, "rule-runs", runs)
}

type orderRuns struct {
	Runs []runCard
	More string // where the rest are, if there are more
}

func (p rulePages) orderSection(v *visit, order ledger.Order) (template.HTML, error) {
	runs, next, err := p.rules.Runs(v.ctx, automation.RunFilter{OrderCode: order.Code, Limit: 15})
	if err != nil || len(runs) == 0 {
		return "", err
	}
	var section orderRuns
	if section.Runs, err = p.runCards(v, runs); err != nil {
		return "", err
	}
	if section.Runs = slices.DeleteFunc(section.Runs, runCard.isRoutine); len(section.Runs) == 0 {
		return "", nil
	}
	if next != 0 {
		section.More = "/console/rules/runs?show=all&order=" + order.Code
	}
	return drawSection(v, "rule-order", section)
}

func (p rulePages) run(v *visit) (automation.Run, error) {
	id, err := v.pathID()
	if err != nil {
		return automation.Run{}, err
	}
	return p.rules.Run(v.ctx, id)
}

type runView struct {
	Card  runCard
	Watch page.Watch
}

func (p rulePages) runPage(v *visit) error {
	run, err := p.run(v)
	if err != nil {
		return err
	}
	cards, err := p.runCards(v, []automation.Run{run})
	if err != nil {
		return err
	}
	cards[0].Open = true
	return show(v, "rule-run", runView{cards[0], page.Watch{URL: runPath(run.ID) + "/state", Version: progress(run)}})
}

// progress changes whenever an action of the run moves on, or is held up.
func progress(run automation.Run) string {
	state := string(run.Status)
	for _, a := range run.Actions {
		state += fmt.Sprint("-", a.Status, a.Reason != "")
	}
	return state
}

func (p rulePages) runState(v *visit) error {
	run, err := p.run(v)
	if err != nil {
		return err
	}
	page.State(v.w, progress(run))
	return nil
}

func (p rulePages) retry(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	retry := automation.Retry{Action: v.postedNumber("action"), Retries: v.postedNumber("retries"), Confirm: v.posted.Has("confirm")}
	err = p.rules.Retry(v.ctx, v.who.Name, id, retry)
	if fault.Code(err) == "wrong_state" {
		err = fault.Conflict("run_changed", "%v", err)
	}
	if err != nil {
		return v.again(err, p.runPage)
	}
	return v.redirect(runPath(id))
}

func (v *visit) postedNumber(field string) *int {
	number, err := strconv.Atoi(v.posted.Get(field))
	if err != nil {
		return nil
	}
	return &number
}

func (p rulePages) dismiss(v *visit) error {
	run, err := p.run(v)
	if err != nil {
		return err
	}
	if err := p.rules.Dismiss(v.ctx, v.who.Name, run.ID); err != nil {
		return err
	}
	return v.done(v.back(runPath(run.ID)), "run_dismissed")
}

func (p rulePages) dismissAll(v *visit) error {
	newest, _ := strconv.ParseInt(v.posted.Get("newest"), 10, 64) // zero dismisses none
	if err := p.rules.DismissUpTo(v.ctx, v.who.Name, newest); err != nil {
		return err
	}
	return v.done("/console/rules/runs", "run_dismissed")
}
