package rule

import (
	"errors"
	"fmt"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/books/ledger"
)

// Test asks the rule's condition. It returns nil and nil if the rule is to act.
func (p *Program) Test(d Data) (skip *cause.Cause, _ error) {
	if p.refusal != nil {
		return nil, Broken.With(p.refusal)
	}
	if d.Order != nil && !d.ByHand && p.Spares(d.Order.CustomerCode) {
		return customersDebt, nil
	}
	if skip, err := p.testCondition(d); skip != nil || err != nil {
		return skip, err
	}
	if p.cancels && d.Order != nil && d.Order.Status != string(ledger.OrderCancelled) && len(d.Order.Transactions) > 0 {
		return HasMoney, nil
	}
	return nil, nil
}

func (p *Program) testCondition(d Data) (skip *cause.Cause, _ error) {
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
