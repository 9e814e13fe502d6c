package rule

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// inspector refuses the parts of the language whose cost has no bound, and
// makes the rest count its work, and every fraction come out tidy.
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
		weigh(&n.Node)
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
		if !slices.Contains(anySize, n.Name) {
			weighAll(n.Arguments)
		}
	case *ast.CallNode:
		in.checkFunction(n.Callee.String())
		weighAll(n.Arguments)
	case *ast.BinaryNode:
		in.checkOperator(n)
		weigh(&n.Left)
		weigh(&n.Right)
		if kind := n.Type().Kind(); slices.Contains([]string{"+", "-", "*", "/"}, n.Operator) && (kind == reflect.Float64 || kind == reflect.Interface) {
			ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: tidyName}, Arguments: []ast.Node{n}})
		}
	}
}

// anySize are the functions whose cost does not grow with their argument.
var anySize = []string{"len", "first", "last"}

// weigh charges for the size of an operand that has no type. Only a custom event's data is so, and only that can be large.
func weigh(operand *ast.Node) {
	switch (*operand).(type) {
	case *ast.NilNode, *ast.CallNode: // a call's own operands are weighed
	default:
		if (*operand).Type().Kind() == reflect.Interface {
			ast.Patch(operand, &ast.CallNode{Callee: &ast.IdentifierNode{Value: "weigh a value"}, Arguments: []ast.Node{*operand}})
		}
	}
}

func weighAll(operands []ast.Node) {
	for i := range operands {
		weigh(&operands[i])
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
