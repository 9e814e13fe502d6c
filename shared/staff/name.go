package staff

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/unicode/norm"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
)

const longestName = 40

// reservedNames already stand in the history for somebody else, or for the program.
var reservedNames = []string{"chủ shop", "owner", "api", "console", "auto", "rule", "import", "woocommerce", "tingting"}

var (
	errNameTaken     = fault.Conflict("name_taken", "this name is in use; add something that tells the two apart")
	errNameInHistory = fault.Conflict("name_in_history", "the history has this name for somebody else; add something that tells the two apart")
	errMixedName     = fault.Invalid("mixed_person_name", "the name mixes Latin letters with Cyrillic or Greek ones, which look the same; type it again")
)

// cleanName drops what cannot be seen.
func cleanName(typed string) (string, error) {
	name := plain.Line(strings.Map(func(r rune) rune {
		const blankBraille = '\u2800'
		if r == blankBraille || unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, typed))
	has := func(kinds ...*unicode.RangeTable) bool {
		return strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, kinds...) })
	}
	switch {
	case !has(unicode.Letter, unicode.Digit) || utf8.RuneCountInString(name) > longestName:
		return "", fault.Invalid("invalid_person_name", "a name has a letter or a digit, and at most %d characters", longestName)
	case has(unicode.Latin) && has(unicode.Cyrillic, unicode.Greek):
		return "", errMixedName
	}
	return name, nil
}

// likeness is the same for names that a reader takes for one: "Hòa", "HOÀ" and "Hoà.", but not "Hoa".
func likeness(name string) string {
	var letters, accents []rune
	for _, r := range strings.ToLower(norm.NFKD.String(name)) {
		switch {
		case unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector):
		case r == 'ð': // eth, whose capital passes for Đ
			letters = append(letters, 'đ')
		case unicode.In(r, unicode.Letter, unicode.Digit):
			letters = append(letters, r)
		case unicode.IsMark(r):
			accents = append(accents, r)
		}
	}
	return string(letters) + string(accents)
}

// othersNames gives each name that is not the person $1's own, and whether only the history has it.
// It hops along the index from one name to the next, so the length of the history does not matter.
const othersNames = `
	WITH RECURSIVE logged (name) AS (
		SELECT ''
		UNION ALL
		SELECT (SELECT min(person) FROM tingting.audit_log WHERE person > logged.name AND person <> '' AND actor <> 'rule')
		FROM logged WHERE name IS NOT NULL)
	SELECT name, false AS former FROM tingting.people WHERE id <> $1
	UNION ALL
	SELECT name, true FROM logged
	WHERE name <> '' AND NOT EXISTS (SELECT FROM tingting.people p WHERE id = $1 AND logged.name = ANY (p.earlier_names || p.name))
	ORDER BY former`

// freeName cleans a name for the person with this id, or for a new one if that is
// zero. It refuses one that would pass for another's, now or in the history.
func (r *Roster) freeName(ctx context.Context, id int64, typed string) (string, error) {
	name, err := cleanName(typed)
	if err != nil {
		return "", err
	}
	key := likeness(name)
	if slices.ContainsFunc(reservedNames, func(reserved string) bool { return likeness(reserved) == key }) {
		return "", errNameTaken
	}
	type other struct {
		Name   string
		Former bool
	}
	others, err := store.All[other](ctx, r.db, othersNames, id)
	switch i := slices.IndexFunc(others, func(o other) bool { return likeness(o.Name) == key }); {
	case i < 0:
		return name, err
	case others[i].Former:
		return "", errNameInHistory
	}
	return "", errNameTaken
}

func explainTakenName(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.ConstraintName == "people_name_taken" {
		return errNameTaken
	}
	return err
}
