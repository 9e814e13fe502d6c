package console

import (
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/page"
)

const setupPath = "/console/setup"

// step is a line of the checklist. It has a file, the template "setup-NAME", and the phrases "step.NAME" and "step.NAME.why".
type step struct {
	name string
	// For a shop that takes payments, and for one that wants only its Zalo token.
	payments, zalo need
	// or names a step that does as well. Of two such required steps, only the one that is further is required.
	or string
	// look adds to a batch what it must read. After that has run, its function says how far the step is.
	look func(*visit, *pgx.Batch) func(evidence.Seen) stage
	data func(*visit) (any, error) // for its template; it may be nil
	act  route
	// news changes when its open page should be drawn again, though the step is no further. It may be nil.
	news func(*visit) string
}

func steps() []step {
	return []step{bankStep(), gatewayStep(), telegramStep(), zaloBotStep(), paymentStep(), zaloStep(), recoveryStep(), emailStep(), sheetsStep(), wooStep(), apiStep()}
}

type need int

const (
	unasked need = iota
	optional
	required
)

// stage is how far a step is. Only evidence makes it proven.
type stage string

const (
	toDo    stage = "todo"
	begun   stage = "begun"   // it needs more of the owner
	waiting stage = "waiting" // it needs nothing of the owner but a later step
	proven  stage = "proven"
)

// stageOf is for a step that is proven by evidence, and begun by a setting.
func stageOf(isSet, isProven bool) stage {
	switch {
	case isSet && isProven:
		return proven
	case isSet:
		return begun
	}
	return toDo
}

var errNothingPasted = fault.Invalid("nothing_pasted", "the key is missing")

const hiddenChecklist = "checklist hidden"

func (c *Console) checklistRoutes() {
	c.route("GET "+setupPath, staff.Owner, withSaved(c.checklistPage))
	c.route("POST "+setupPath, staff.Owner, withSaved(c.choosePurpose))
	c.route("POST "+setupPath+"/hide", staff.Owner, c.hideChecklist)
	c.route("GET "+setupPath+"/next", staff.Owner, withSaved(c.nextStep))
	for _, s := range steps() {
		c.route("GET "+s.path(), staff.Owner, withSaved(s.page))
		c.route("GET "+s.path()+"/progress", staff.Owner, withSaved(s.watch))
		if s.act != nil {
			c.upload("POST "+s.path(), staff.Owner, withSaved(s.act))
		}
	}
}

func (s step) path() string { return setupPath + "/" + s.name }

type stepLine struct {
	Name     string
	Progress stage
	Or       string // the step to offer in its place, until this one is proven
}

func (s step) line(v *visit, progress stage) stepLine {
	if progress == proven || v.console.Settings.OnlyZalo() {
		return stepLine{Name: s.name, Progress: progress}
	}
	return stepLine{s.name, progress, s.or}
}

// whereToSet returns the page that is best for a setting.
func whereToSet(name string) string {
	setting, _ := config.Describe(name)
	if slices.ContainsFunc(steps(), func(s step) bool { return s.name == setting.Group }) {
		return setupPath + "/" + setting.Group
	}
	return strings.TrimSuffix(settingsPath+"/"+setting.Page(), "/")
}

type checklist struct {
	Required, Optional []stepLine
	Hidden             bool
}

// Next returns the first required step that needs the owner, or "".
func (l checklist) Next() string {
	i := slices.IndexFunc(l.Required, func(s stepLine) bool { return s.Progress == toDo || s.Progress == begun })
	if i < 0 {
		return ""
	}
	return l.Required[i].Name
}

// Proven counts the required steps that are.
func (l checklist) Proven() (n int) {
	for _, s := range l.Required {
		if s.Progress == proven {
			n++
		}
	}
	return n
}

// Ready reports whether every required step is proven.
func (l checklist) Ready() bool { return l.Proven() == len(l.Required) }

// Untouched reports whether the shop has not yet shown what it is for.
func (l checklist) Untouched() bool {
	return !slices.ContainsFunc(l.Required, func(s stepLine) bool { return s.Progress != toDo })
}

// requireEither makes optional each step that the one in its place is further than, or as far as and before.
func (l *checklist) requireEither() {
	further := []stage{toDo, begun, waiting, proven}
	for _, s := range steps() {
		named := func(name string) int {
			return slices.IndexFunc(l.Required, func(line stepLine) bool { return line.Name == name })
		}
		spare, other := named(s.or), named(s.name)
		if spare < 0 || other < 0 {
			continue
		}
		if slices.Index(further, l.Required[spare].Progress) > slices.Index(further, l.Required[other].Progress) {
			spare = other
		}
		l.Optional = slices.Insert(l.Optional, 0, stepLine{Name: l.Required[spare].Name, Progress: l.Required[spare].Progress})
		l.Required = slices.Delete(l.Required, spare, spare+1)
	}
}

// lookAt reads the steps that the shop needs at least this much, in the batch's round trip.
func (v *visit) lookAt(batch *pgx.Batch, least need) func() checklist {
	var seen evidence.Seen
	evidence.Read().In(batch, &seen)
	var list checklist
	var judge []func()
	for _, s := range steps() {
		needed, lines := s.payments, &list.Optional
		if v.console.Settings.OnlyZalo() {
			needed = s.zalo
		}
		if needed == required {
			lines = &list.Required
		}
		if needed >= least {
			stageWith := s.look(v, batch)
			judge = append(judge, func() { *lines = append(*lines, s.line(v, stageWith(seen))) })
		}
	}
	return func() checklist {
		for _, one := range judge {
			one()
		}
		list.requireEither()
		list.Hidden = seen.Since(hiddenChecklist, time.Time{})
		return list
	}
}

func (v *visit) readChecklist(least need) (checklist, error) {
	batch := &pgx.Batch{}
	list := v.lookAt(batch, least)
	if err := v.console.DB.SendBatch(v.ctx, batch).Close(); err != nil {
		return checklist{}, err
	}
	return list(), nil
}

// checklistIn adds to the batch of the page on which the console opens. After that
// has run, its function draws the checklist for an owner whose shop is not ready, or nothing.
func (v *visit) checklistIn(batch *pgx.Batch) func() (template.HTML, error) {
	if !v.viewer().IsOwner() || v.console.settingsUnread() {
		return noChecklist
	}
	look := v.lookAt(batch, required)
	return func() (template.HTML, error) {
		list := look()
		if list.Ready() || list.Hidden {
			return "", nil
		}
		return drawSection(v, "setup-card", list)
	}
}

func noChecklist() (template.HTML, error) { return "", nil }

func (c *Console) checklistPage(v *visit) error {
	list, err := v.readChecklist(optional)
	if err != nil {
		return err
	}
	return show(v, "setup", list)
}

// nextStep is where an act leads. It is a page of its own, so that it is drawn with what the act has saved.
func (c *Console) nextStep(v *visit) error {
	list, err := v.readChecklist(required)
	if err != nil {
		return err
	}
	if list.Next() == "" {
		return v.redirect(setupPath)
	}
	return v.redirect(setupPath + "/" + list.Next())
}

// goOn ends a step's act. The next step is confirmation enough, unless something failed.
func (v *visit) goOn(result saved.Result, stay string) error {
	if result.Unfinished != nil || slices.ContainsFunc(result.Edits, func(e saved.Edit) bool { return e.From != "" }) {
		return v.confirmSave(stay, result)
	}
	return v.redirect(setupPath + "/next")
}

func (c *Console) choosePurpose(v *visit) error {
	if _, err := v.saveSettings(config.Values{"PURPOSE": v.posted.Get("purpose")}); err != nil {
		return v.again(err, c.checklistPage)
	}
	return v.redirect(setupPath + "/next")
}

func (c *Console) hideChecklist(v *visit) error {
	if err := evidence.Note(v.ctx, c.DB, hiddenChecklist); err != nil {
		return err
	}
	return v.done(settingsPath, "checklist_hidden")
}

type stepView struct {
	stepLine
	Watch page.Watch
	Step  any // the step's own data, which only its template reads
}

func (s step) view(v *visit) (stepView, error) {
	var seen evidence.Seen
	batch := &pgx.Batch{}
	evidence.Read().In(batch, &seen)
	stageWith := s.look(v, batch)
	if err := v.console.DB.SendBatch(v.ctx, batch).Close(); err != nil {
		return stepView{}, err
	}
	view := stepView{stepLine: s.line(v, stageWith(seen))}
	// Not "/state": a step may ask another service, which takes longer than a routine poll is given.
	view.Watch = page.Watch{URL: s.path() + "/progress?" + v.r.URL.RawQuery, Version: string(view.Progress)}
	if s.news != nil {
		view.Watch.Version += s.news(v)
	}
	return view, nil
}

func (s step) page(v *visit) error {
	view, err := s.view(v)
	if err != nil {
		return err
	}
	// The page was left open for the evidence, and has been loaded again because it came.
	if v.reads() && v.query("awaits") != "" && view.Progress == proven {
		return v.redirect(setupPath + "/next")
	}
	if s.data != nil {
		if view.Step, err = s.data(v); err != nil {
			return err
		}
	}
	return show(v, "setup-"+s.name, view)
}

func (s step) watch(v *visit) error {
	view, err := s.view(v)
	if err == nil {
		page.State(v.w, view.Watch.Version)
	}
	return err
}

// Posted returns a field of the form that was refused.
func (f frame) Posted(name string) string { return f.visit.posted.Get(name) }

// Origin is the address that other services call.
func (f frame) Origin() string { return f.visit.origin() }

// changedAt is when a saved setting whose name starts so last got a value. Evidence from before proves nothing.
func (v *visit) changedAt(prefixes ...string) time.Time {
	return v.console.setup.Saved.ChangedAt(prefixes...)
}
