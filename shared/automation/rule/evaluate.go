package rule

import (
	"errors"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/cause"
)

// Test asks the rule's condition. It returns nil and nil if the rule is to act.
func (p *Program) Test(d Data) (skip *cause.Cause, _ error) {
	if p.refusal != nil {
		return nil, Broken.With(p.refusal)
	}
	if p.condition == nil {
		return nil, nil
	}
	holds, err := p.condition.evaluate(newScope(d))
	if lack, ok := errors.AsType[missing](err); ok {
		return lack.Cause, nil
	}
	if err != nil {
		return nil, Broken.With(fmt.Errorf("if: %w", err))
	}
	if holds != true {
		return whyFalse(p.condition, d.Order), nil
	}
	return nil, nil
}

// Fill fills in the action of this number, whatever the condition says.
func (p *Program) Fill(number int, d Data) Step {
	f := Filler{Step: Step{Action: p.Do[number]}, Data: d, program: p, number: number, scope: newScope(d)}
	p.verbs[number].Fill(&f)
	return f.Step
}

// Budget is the time that each rule has spent on slow evaluations in one batch.
type Budget map[string]time.Duration

const (
	slowEvaluation = 50 * time.Millisecond
	slowPerBatch   = 2 * time.Second
	// forgiven for each quick evaluation: a process that is short of CPU stalls in a few, through no fault of the rule.
	forgiven = 10 * time.Millisecond
)

// Spend cuts off a rule that is slow for event after event, so that the batch ends in time for the others.
func (b Budget) Spend(p *Program, evaluate func() error) error {
	if b[p.Name] > slowPerBatch {
		return Broken.With(ErrTooSlow)
	}
	start := time.Now()
	err := evaluate()
	if spent := time.Since(start); spent > slowEvaluation || errors.Is(err, ErrTooSlow) {
		b[p.Name] += spent
	} else {
		b[p.Name] = max(b[p.Name]-forgiven, 0)
	}
	return err
}
