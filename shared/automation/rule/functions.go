package rule

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// builtins are the library's functions that a rule may call. None takes longer than a pass over its input.
var builtins = []string{
	"abs", "all", "any", "ceil", "count", "duration", "filter", "find", "first", "float", "floor", "hasPrefix", "hasSuffix",
	"int", "join", "last", "len", "lower", "map", "max", "min", "none", "now", "replace", "round", "split", "string", "sum",
	"trim", "trimPrefix", "trimSuffix", "upper",
}

var language = []expr.Option{
	expr.Env(scope{}),
	expr.MaxNodes(maxNodes),
	expr.Optimize(false), // it would do a rule's work at compile time, outside the bounds
	expr.DisableBuiltin("date"),
	expr.Function("money", money, new(func(int64) string), new(func(int) string), new(func(float64) string), new(func(string) string)),
	expr.Function("date", date,
		new(func(time.Time) string), new(func(*time.Time) string), new(func(string) string),
		new(func(time.Time, string) string), new(func(*time.Time, string) string), new(func(string, string) string)),
}

// money writes an amount as 1.500.000đ. It takes digits too, because metadata is text.
func money(args ...any) (any, error) {
	switch amount := direct(args[0]).(type) {
	case nil:
		return "", nil
	case int:
		return bank.Format(int64(amount)), nil
	case int64:
		return bank.Format(amount), nil
	case float64:
		if math.Abs(amount) < 1e18 {
			return bank.Format(int64(math.Round(amount))), nil
		}
	case string:
		if amount == "" {
			return "", nil
		}
		if whole, err := strconv.ParseInt(amount, 10, 64); err == nil {
			return bank.Format(whole), nil
		}
	}
	return nil, fmt.Errorf("money takes a number, not %.40q", fmt.Sprint(args[0]))
}

const (
	dayLayout    = "02/01/2006"
	momentLayout = "15:04 02/01/2006"
)

var layoutWords = strings.NewReplacer(
	"HH:mm", "15:04", "HH:MM", "15:04", "hh:mm", "15:04", "HH", "15", "ss", "05",
	"yyyy", "2006", "YYYY", "2006", "yy", "06", "YY", "06", "dd", "02", "DD", "02", "mm", "01", "MM", "01")

// date writes a time in Vietnam as dd/mm/yyyy, or in a layout such as "HH:mm dd/mm".
func date(args ...any) (any, error) {
	layout := dayLayout
	if len(args) > 1 {
		layout = layoutWords.Replace(fmt.Sprint(args[1]))
	}
	switch at := direct(args[0]).(type) {
	case nil:
		return "", nil
	case time.Time:
		return at.In(bank.Vietnam).Format(layout), nil
	case string:
		if at == "" {
			return "", nil
		}
		if parsed, _, err := bank.ParseTime(at); err == nil {
			return parsed.Format(layout), nil
		}
		if parsed, err := bank.ParseDay(at); err == nil {
			return parsed.Format(layout), nil
		}
	}
	return nil, fmt.Errorf("date takes a time, not %.40q", fmt.Sprint(args[0]))
}

// direct returns what v points to, or nil for a nil pointer.
func direct(v any) any {
	pointer := reflect.ValueOf(v)
	if pointer.Kind() != reflect.Pointer {
		return v
	}
	if pointer.IsNil() {
		return nil
	}
	return pointer.Elem().Interface()
}
