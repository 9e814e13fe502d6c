package rule

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr"

	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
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
	expr.Function(tidyName, func(args ...any) (any, error) { return tidy(args[0]), nil }, new(func(float64) float64), new(func(any) any)),
	expr.Function("money", money, new(func(int64) string), new(func(int) string), new(func(float64) string), new(func(string) string)),
	expr.Function("fold", fold, new(func(string) string)),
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

// fold makes texts comparable however they were typed: "Chuyển  Khoản" is "chuyen khoan".
func fold(args ...any) (any, error) {
	if args[0] == nil {
		return "", nil
	}
	return strings.ToLower(memo.Fold(fmt.Sprint(args[0]))), nil
}

// tidyName is a function that no rule can spell.
const tidyName = "tidy a number"

// tidy takes off what binary fractions add to a result, so that 1500000 * 0.07 is 105000.
func tidy(result any) any {
	number, isFraction := result.(float64)
	if !isFraction || !(math.Abs(number) < 1e15) {
		return result
	}
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	if number == math.Trunc(number) {
		return int(number)
	}
	return number
}

const momentLayout = "15:04 02/01/2006"

var (
	layoutWord = regexp.MustCompile(`yyyy|YYYY|yy|YY|dd|DD|HH|hh|mm|MM|ss`)
	goLayouts  = map[string]string{"yyyy": "2006", "yy": "06", "dd": "02", "hh": "15", "mm": "01", "ss": "05"}
)

// format fills in a layout word by word, so that its other letters and digits stay
// as they are. mm is the month, except after the hour or before the seconds.
func format(at time.Time, layout string) string {
	words := strings.Fields(strings.ToLower("start " + strings.Join(layoutWord.FindAllString(layout, -1), " ") + " end"))
	i := 0
	return layoutWord.ReplaceAllStringFunc(layout, func(string) string {
		i++
		before, word, after := words[i-1], words[i], words[i+1]
		if word == "mm" && (after == "ss" || before == "hh" && !strings.HasPrefix(after, "yy")) {
			return at.In(bank.Vietnam).Format("04")
		}
		return at.In(bank.Vietnam).Format(goLayouts[word])
	})
}

// date writes a time in Vietnam as dd/mm/yyyy, or in a layout such as "HH:mm dd/mm".
func date(args ...any) (any, error) {
	layout := "dd/mm/yyyy"
	if len(args) > 1 {
		layout = fmt.Sprint(args[1])
	}
	switch at := direct(args[0]).(type) {
	case nil:
		return "", nil
	case time.Time:
		return format(at, layout), nil
	case string:
		if at == "" {
			return "", nil
		}
		if parsed, _, err := bank.ParseTime(at); err == nil {
			return format(parsed, layout), nil
		}
		if parsed, err := bank.ParseDay(at); err == nil {
			return format(parsed, layout), nil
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
