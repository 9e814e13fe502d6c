package console

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/importer"
)

const (
	// maxListed is how many rows of each kind a page of an import lists.
	maxListed = 50
	// noColumn is a form's value for a field that no column is to fill. A blank value is no choice.
	noColumn = "-"
)

func columnInput(f importer.Field) string { return "column." + string(f) }

// postedChoices reads a preview's form. A question and the list below it may both answer; the later counts.
func postedChoices(form url.Values) importer.Choices {
	last := func(name string) (value string) {
		for _, given := range form[name] {
			value = cmp.Or(given, value)
		}
		return value
	}
	choices := importer.Choices{Tab: last("tab"), Plan: importer.PlanChoice{Name: last("plan"), Day: last("plan_day"), DueDays: last("plan_due_days"), From: last("plan_from")}}
	if choices.Tab != form.Get("shown_tab") {
		return choices // the rest was said of another tab
	}
	choices.Period, choices.Repeats = last("period"), importer.Repeats(last("repeats"))
	choices.IgnoreTotals, choices.Update = form.Has("ignore_totals"), last("bills") == "update"
	choices.AsWritten = form.Has("as_written")
	if last("bills") == "new" {
		choices.Period = last("new_period")
	}
	switch answer := last("twice"); answer {
	case "":
	case importer.BillAgain:
		choices.Again = true
	default:
		choices.Period = strings.TrimPrefix(answer, noColumn)
	}
	choices.Columns = map[importer.Field]string{}
	for _, f := range importer.Fields() {
		if column := last(columnInput(f)); column != "" {
			choices.Columns[f] = strings.TrimPrefix(column, noColumn)
		}
	}
	return choices
}

// outcomeView is the preview of an import, with its questions and problems, or its result.
type outcomeView struct {
	importer.Outcome
	File    carried
	Options importer.Options

	Asked        []askedView
	Used, Unused []sourceView
	// IsRead says that the columns are settled, and IsReady that nothing stands in the way.
	IsRead, IsReady bool

	Made, Edited shortList[importer.Result]
	Planned      shortList[importer.PlanResult]
	Warned       shortList[string]
	Refused      []string
	Stopped      bool // there may be more problems

	language i18n.Language
}

// askedView is a question, and the input that answers it.
type askedView struct {
	importer.Question
	Input  string
	Others []columnOption // every column
}

// sourceView is a field with the columns that could fill it.
type sourceView struct {
	importer.Source
	Label, Input string
	Choice       string // what this person has chosen, if anything
	Options      []columnOption
}

type columnOption struct {
	Value, Label string // a blank Label is no column
	Selected     bool
}

func (p orderFiles) outcomeView(o importer.Outcome, file carried, options importer.Options) outcomeView {
	view := outcomeView{
		Outcome: o, File: file, Options: options, language: p.Language,
		IsRead: len(o.Sources) > 0, IsReady: len(o.Questions)+len(o.Problems) == 0,
		Made: firstOf(o.Created), Edited: firstOf(o.Changed), Planned: firstOf(o.Plans), Warned: firstOf(p.describe(o.Warnings)),
		Refused: p.describe(o.Problems), Stopped: len(o.Problems) == importer.MaxProblems,
	}
	for _, q := range o.Questions {
		view.Asked = append(view.Asked, askedViewOf(q, o.Columns))
		view.IsRead = view.IsRead && q.Topic != importer.AskColumn
	}
	for _, source := range o.Sources {
		if s := p.sourceView(source, o.Columns); source.Column != nil || source.Chosen {
			view.Used = append(view.Used, s)
		} else {
			view.Unused = append(view.Unused, s)
		}
	}
	return view
}

func askedViewOf(q importer.Question, columns []importer.Column) askedView {
	view := askedView{Question: q, Input: map[importer.Topic]string{
		importer.AskTab: "tab", importer.AskColumn: columnInput(q.Field), importer.AskRepeats: "repeats", importer.AskTotals: "ignore_totals", importer.AskUpdate: "bills",
		importer.AskPeriod: "twice", importer.AskLeftovers: "as_written",
	}[q.Topic]}
	for i := range q.Answers {
		q.Answers[i].Value = cmp.Or(q.Answers[i].Value, noColumn)
	}
	for _, c := range columns {
		if q.Topic == importer.AskColumn {
			view.Others = append(view.Others, columnOption{Value: c.Choice(), Label: c.String()})
		}
	}
	return view
}

// sourceView gives the column that was only guessed a blank value, so that
// leaving it alone neither answers a later question nor is remembered.
func (p orderFiles) sourceView(source importer.Source, columns []importer.Column) sourceView {
	view := sourceView{Source: source, Label: source.Field.Label(p.Language), Input: columnInput(source.Field)}
	add := func(value, label string, selected bool) {
		if selected && source.Chosen && !source.Remembered {
			view.Choice = value
		} else if selected {
			value = ""
		}
		view.Options = append(view.Options, columnOption{value, label, selected})
	}
	if !source.Field.IsNeeded() {
		add(noColumn, "", source.Column == nil)
	}
	for _, c := range columns {
		add(c.Choice(), c.String(), source.Column != nil && source.Column.Index == c.Index)
	}
	return view
}

// Day writes a date with its month in words.
func (v outcomeView) Day(at time.Time) string { return importer.DayInWords(at, v.language) }

func (p orderFiles) describe(problems []importer.Problem) []string {
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = problem.Describe(p.Language)
	}
	return lines
}

// shortList is the first rows of a list, and how many more it has.
type shortList[T any] struct {
	Rows []T
	More int
}

func firstOf[T any](all []T) shortList[T] {
	shown := min(len(all), maxListed)
	return shortList[T]{all[:shown], len(all) - shown}
}
