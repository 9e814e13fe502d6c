package rule

import (
	"errors"
	"fmt"
	"strings"
)

// template is text with expressions in it. There is one literal more than there are expressions.
type template struct {
	literals    []string
	expressions []*expression
}

var (
	errNotClosed = errors.New("a {{ has no }} to close it, or a quote inside it is not closed")
	errEmpty     = errors.New("a {{ }} is empty")
)

func compileTemplate(source string) (*template, error) {
	t := &template{}
	for {
		literal, rest, found := strings.Cut(source, "{{")
		t.literals = append(t.literals, literal)
		if !found {
			return t, nil
		}
		end := closing(rest)
		if end < 0 {
			return nil, errNotClosed
		}
		inner := strings.TrimSpace(rest[:end])
		if inner == "" {
			return nil, errEmpty
		}
		e, err := compileExpression(inner)
		if err != nil {
			return nil, err
		}
		t.expressions, source = append(t.expressions, e), rest[end+len("}}"):]
	}
}

// closing finds the }} that ends an expression, past its strings and its own braces.
func closing(s string) int {
	var quote byte
	for i, depth := 0, 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case strings.HasPrefix(s[i:], "}}"):
			return i
		}
	}
	return -1
}

// maxSent bounds what one action sends.
const maxSent = 256 << 10

var errSendsTooMuch = fmt.Errorf("the values are larger than the limit of %d KiB", maxSent>>10)

// result evaluates e for a medium. What the event lacks is blank.
func (f *Filler) result(e *expression, to Medium) (Value, error) {
	result, err := e.evaluate(f.scope)
	if lack, lacks := errors.AsType[missing](err); lacks {
		f.Lacks = lack.Cause
	} else if err != nil {
		return Value{}, err
	}
	return f.valueOf(result, to.TimeLayout, 0)
}

func (f *Filler) text(t *template, to Medium) (string, error) {
	var filled strings.Builder
	filled.WriteString(t.literals[0])
	for i, e := range t.expressions {
		v, err := f.result(e, to)
		if err != nil {
			return "", err
		}
		filled.WriteString(to.escape(filled.String(), v.String()))
		filled.WriteString(t.literals[i+1])
	}
	return filled.String(), nil
}

// value is text, except that a template of exactly one expression keeps its type.
func (f *Filler) value(t *template, to Medium) (Value, error) {
	if len(t.expressions) != 1 || t.literals[0] != "" || t.literals[1] != "" {
		filled, err := f.text(t, to)
		return Text(filled), err
	}
	v, err := f.result(t.expressions[0], to)
	if v.kind == text || to.Flat && (v.isBlank() || !v.IsScalar()) {
		return Text(to.escape("", v.String())), err
	}
	return v, err
}
