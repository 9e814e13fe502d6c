package rule

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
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

// and of one evaluation of a condition or an action.
const (
	maxSteps = 20_000
	maxTime  = time.Second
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
}

func newScope(d Data) scope {
	steps, deadline := 0, time.Now().Add(maxTime)
	var payment *Payment
	if d.Order != nil {
		payment = d.Order.Payment
	} else if d.Customer != nil {
		payment = d.Customer.Payment
	}
	return scope{d.Order, d.Transaction, d.Customer, payment, d.event(), func() (bool, error) {
		if steps++; steps > maxSteps || time.Now().After(deadline) {
			return false, ErrTooSlow
		}
		return true, nil
	}}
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
		return nil, missing{NoCustomer}
	case s.Transaction == nil && slices.Contains(e.reads, "transaction"), s.Payment == nil && slices.Contains(e.reads, "payment"):
		return nil, missing{NoTransaction}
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

// inspector refuses the parts of the language whose cost has no bound, and
// makes every loop count its turns and every fraction come out tidy.
type inspector struct {
	source []rune
	reads  []string
	fault  error
}

func (in *inspector) Visit(node *ast.Node) {
	if path := pathOf(*node); path != "" {
		in.reads = append(in.reads, path)
	}
	switch n := (*node).(type) {
	case *ast.PredicateNode:
		step := &ast.CallNode{Callee: &ast.IdentifierNode{Value: "count a step"}}
		n.Node = &ast.SequenceNode{Nodes: []ast.Node{step, n.Node}}
	case *ast.VariableDeclaratorNode, *ast.SequenceNode:
		in.refuse("let and ; are not allowed")
	case *ast.IdentifierNode:
		if n.Value == "$env" {
			in.refuse("$env is not allowed")
		}
	case *ast.FloatNode:
		if at := n.Location(); at.From < at.To && at.To <= len(in.source) {
			in.fault = cmp.Or(in.fault, checkNumber(string(in.source[at.From:at.To])))
		}
	case *ast.BuiltinNode:
		in.checkFunction(n.Name)
	case *ast.CallNode:
		in.checkFunction(n.Callee.String())
	case *ast.BinaryNode:
		in.checkOperator(n)
		if kind := n.Type().Kind(); slices.Contains([]string{"+", "-", "*", "/"}, n.Operator) && (kind == reflect.Float64 || kind == reflect.Interface) {
			ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: tidyName}, Arguments: []ast.Node{n}})
		}
	}
}

func (in *inspector) checkFunction(name string) {
	if name != "money" && name != "date" && name != "fold" && !slices.Contains(builtins, name) {
		in.refuse("%.40s is not a function; there are money, date, fold, %s", name, strings.Join(builtins, ", "))
	}
}

func (in *inspector) checkOperator(n *ast.BinaryNode) {
	switch n.Operator {
	case "..":
		in.refuse("ranges are not allowed; compare with >= and <=")
	case "matches":
		if pattern, ok := n.Right.(*ast.StringNode); !ok || patternSize(pattern.Value) > maxPattern {
			in.refuse("matches takes a short pattern in quotes")
		}
	case "==", "!=":
		in.checkChoice(n.Left, n.Right)
		in.checkChoice(n.Right, n.Left)
	case "in":
		if array, ok := n.Right.(*ast.ArrayNode); ok {
			for _, item := range array.Nodes {
				in.checkChoice(n.Left, item)
			}
		}
	}
}

// checkChoice catches a misspelt status, which would make a condition always true or always false.
func (in *inspector) checkChoice(field, value ast.Node) {
	known := choices[pathOf(field)]
	if literal, ok := value.(*ast.StringNode); ok && known != nil && !slices.Contains(known, literal.Value) {
		in.refuse("%s is never %.40q; it is one of %s", pathOf(field), literal.Value, strings.Join(known, ", "))
	}
}

func (in *inspector) refuse(format string, args ...any) {
	if in.fault == nil {
		in.fault = fmt.Errorf(format, args...)
	}
}

// patternSize is zero for a pattern that does not parse, which the library then explains.
func patternSize(pattern string) int {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0
	}
	return len(program.Inst)
}

// pathOf returns a name such as order.customer.name, or "" if node is anything else.
func pathOf(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value
	case *ast.ChainNode:
		return pathOf(n.Node)
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok {
			if parent := pathOf(n.Node); parent != "" {
				return parent + "." + name.Value
			}
		}
	}
	return ""
}
