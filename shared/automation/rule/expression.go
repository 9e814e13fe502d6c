package rule

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/plain"
)

// The bounds of one expression,
const (
	maxExpression = 2000 // bytes
	maxNodes      = 300
	maxPattern    = 300 // instructions of a regular expression
	maxMemory     = 200_000
)

// and of one evaluation of a condition or an action. Its work is counted and never
// timed, so that a busy machine gives the same result as an idle one.
const (
	maxSteps     = 20_000
	bytesPerStep = 1 << 10
)

// ErrTooSlow is the error of a rule that was cut off.
var ErrTooSlow = errors.New("the rule did too much work and was cut off")

// scope is what the expressions of one evaluation see.
type scope struct {
	Order       *Order       `expr:"order"`
	Transaction *Transaction `expr:"transaction"`
	Customer    *Payer       `expr:"customer"`
	Payment     *Payment     `expr:"payment"`
	Event       Event        `expr:"event"`
	// Step is called before each expression and each turn of a loop. No rule can spell its name.
	Step func() (bool, error) `expr:"count a step"`
	// Weigh counts a step for each bytesPerStep of a value, and returns the value.
	Weigh func(any) any `expr:"weigh a value"`
}

func newScope(d Data) scope {
	s, steps := scope{Order: d.Order, Transaction: d.Transaction, Customer: d.Customer, Event: d.event()}, 0
	if d.Order != nil {
		s.Payment = d.Order.Payment
	} else if d.Customer != nil {
		s.Payment = d.Customer.Payment
	}
	s.Step = func() (bool, error) {
		if steps++; steps > maxSteps {
			return false, ErrTooSlow
		}
		return true, nil
	}
	s.Weigh = func(value any) any {
		steps += sizeOf(value) / bytesPerStep
		return value
	}
	return s
}

// sizeOf is about the bytes that a value from DecodeData has as JSON.
func sizeOf(value any) int {
	size := 2
	switch v := value.(type) {
	case string:
		size += len(v)
	case []any:
		for _, item := range v {
			size += sizeOf(item)
		}
	case map[string]any:
		for name, item := range v {
			size += len(name) + sizeOf(item)
		}
	}
	return size
}

// expression is a condition, or what stands in one {{ }}.
type expression struct {
	program *vm.Program
	reads   []string // the fields that it names, with their parents: order, order.customer
}

func compileExpression(source string, options ...expr.Option) (*expression, error) {
	if len(source) > maxExpression {
		return nil, fmt.Errorf("the expression is longer than the limit of %d bytes", maxExpression)
	}
	check := inspector{source: []rune(source)}
	options = slices.Concat(options, language, []expr.Option{expr.Patch(&check)})
	program, err := expr.Compile(source, options...)
	if check.fault != nil {
		err = check.fault
	}
	if err != nil {
		return nil, fmt.Errorf("in %q: %s", plain.Quote(source, 80), explain(err))
	}
	return &expression{program, check.reads}, nil
}

// missing is the error of an expression that reads an order or a transaction which its event lacks.
type missing struct{ *cause.Cause }

func (e *expression) evaluate(s scope) (any, error) {
	if _, err := s.Step(); err != nil {
		return nil, err
	}
	machine := vm.VM{MemoryBudget: maxMemory}
	result, err := machine.Run(e.program, s)
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, ErrTooSlow):
		return nil, ErrTooSlow
	case s.Order == nil && slices.Contains(e.reads, "order"):
		return nil, missing{NoOrder}
	case s.Customer == nil && slices.Contains(e.reads, "customer"):
		return nil, missing{noCustomer}
	case s.Transaction == nil && slices.Contains(e.reads, "transaction"), s.Payment == nil && slices.Contains(e.reads, "payment"):
		return nil, missing{noTransaction}
	}
	return nil, fmt.Errorf("in %q: %s", plain.Quote(e.program.Source().String(), 80), explain(err))
}

var (
	noField   = regexp.MustCompile(`type \*?rule\.(\w+) has no field (\S+)`)
	goNames   = strings.NewReplacer("*rule.Payer", "Customer", "rule.Payer", "Customer", "*rule.", "", "rule.", "", "int64", "number", "float64", "number", "*time.Time", "time", "time.Time", "time", "interface {}", "any")
	ourShapes = map[string]reflect.Type{
		"Order": reflect.TypeFor[Order](), "Customer": reflect.TypeFor[Customer](), "Event": reflect.TypeFor[Event](),
		"Transaction": reflect.TypeFor[Transaction](), "Allocation": reflect.TypeFor[Allocation](), "Payment": reflect.TypeFor[Payment](),
		"Payer": reflect.TypeFor[Payer](),
	}
)

// explain puts an error of the library in the words of a rule's author.
func explain(err error) string {
	message := err.Error()
	if located, ok := errors.AsType[*file.Error](err); ok {
		message = located.Message
	}
	if parts := noField.FindStringSubmatch(message); parts != nil && ourShapes[parts[1]] != nil {
		var names []string
		for field := range ourShapes[parts[1]].Fields() {
			names = append(names, field.Tag.Get("expr"))
		}
		return fmt.Sprintf("%s has no field %.40s; it has %s", strings.ToLower(goNames.Replace("rule."+parts[1])), parts[2], strings.Join(names, ", "))
	}
	if strings.HasPrefix(message, "unknown name") {
		message += "; a rule reads order, transaction, customer and event, and text needs quotes"
	}
	return plain.Quote(goNames.Replace(message), 300)
}
