package sheet

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/sheets"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Money that is found again after a restore has a new id, and its run a new mark. The
// row that the lost database wrote is known by what it says of the money, and by a key
// that these books do not have. It is taken over, so no rule or row needs to have planned for this.

// clue is a cell of an entry that says something of its money which no later act changes.
type clue struct {
	column int
	text   string // compact, as roads differ in a memo's spaces and case
}

// seeker is an entry that may have a row under another key.
type seeker struct {
	*entry
	amount clue
	others []clue
}

// seekers are those of a plan's entries whose rows say enough to be known by.
func (p *plan) seekers() (all []seeker) {
	for _, e := range p.entries {
		t := e.FoundAgain
		if t == nil || len(p.rowsOf[p.keyOf(e)]) > 0 {
			continue
		}
		byID := e.keyText() == strconv.FormatInt(t.ID, 10)
		if !byID && (e.key != sheets.RunHeader || t.IsEntry()) {
			continue
		}
		facts := []string{t.Memo, t.Reference, t.BookedAt.Format(time.DateTime)}
		if t.IsEntry() && t.OrderCode != nil { // it is entered again at another time, and in other words
			facts = []string{*t.OrderCode}
		}
		s := seeker{entry: e}
		for i, header := range e.headers {
			text := keyText(e.cells[i])
			switch c := (clue{p.column(header), memo.Compact(text)}); {
			case c.column < 0 || c.text == "" || header == e.key:
			case text == strconv.FormatInt(t.Amount, 10):
				s.amount = c
			case slices.Contains(facts, text):
				s.others = append(s.others, c)
			}
		}
		if s.amount.text != "" && len(s.others) > 0 {
			all = append(all, s)
		}
	}
	return all
}

func (p *plan) keyOf(e *entry) key { return key{p.column(e.key), e.keyText()} }

// takeOver gives each seeker the row that the lost database wrote for its money, if there is one.
func (b *book) takeOver(ctx context.Context, p *plan) error {
	seekers := p.seekers()
	if len(seekers) == 0 {
		return nil
	}
	columns, err := b.readClues(ctx, p, seekers)
	if err != nil {
		return err
	}
	says := func(row int, c clue) bool { return row < len(columns[c.column]) && columns[c.column][row] == c.text }
	orphans, err := b.orphans(ctx, p)
	if err != nil {
		return err
	}
	for _, s := range seekers {
		mine, best, most := p.keyOf(s.entry), key{}, 0
		if len(p.rowsOf[mine]) > 0 { // an earlier entry of the same money has taken it
			continue
		}
		for _, k := range orphans {
			if rows := p.rowsOf[k]; len(rows) == 0 || k.column != mine.column || !says(rows[0], s.amount) {
				continue
			}
			agreeing := 0
			for _, c := range s.others {
				if says(p.rowsOf[k][0], c) {
					agreeing++
				}
			}
			if agreeing > 0 && agreeing >= most { // of equals, the last
				best, most = k, agreeing
			}
		}
		if most > 0 {
			p.rowsOf[mine], p.takenOver = p.rowsOf[best], append(p.takenOver, mine)
			delete(p.rowsOf, best)
		}
	}
	return nil
}

// readClues reads the columns of the seekers' clues, in one call.
func (b *book) readClues(ctx context.Context, p *plan, seekers []seeker) (map[int][]string, error) {
	var wanted []int
	var ranges []string
	for _, s := range seekers {
		for _, c := range append([]clue{s.amount}, s.others...) {
			if !slices.Contains(wanted, c.column) {
				wanted, ranges = append(wanted, c.column), append(ranges, p.wholeColumn(c.column))
			}
		}
	}
	blocks, err := b.client.Read(ctx, b.id, ranges)
	columns := map[int][]string{}
	for i, block := range blocks {
		texts := make([]string, len(block.Rows))
		for row, cells := range block.Rows {
			if len(cells) > 0 {
				texts[row] = memo.Compact(keyText(cells[0]))
			}
		}
		columns[wanted[i]] = texts
	}
	return columns, err
}

// orphans returns the tab's keys that are the id of no transaction, or the mark of no run, in the order of their rows.
func (b *book) orphans(ctx context.Context, p *plan) (found []key, err error) {
	var keys []key
	var texts []string
	for k := range p.rowsOf {
		keys, texts = append(keys, k), append(texts, k.text)
	}
	places, err := store.Values[int](`
		SELECT place::int - 1 FROM unnest($1::text[]) WITH ORDINALITY AS k (text, place)
		WHERE CASE WHEN text ~ '^[0-9]{1,18}$' THEN NOT EXISTS (SELECT FROM tingting.transactions WHERE id = text::bigint)
		           WHEN text ~ '^[0-9a-f]{16}-' THEN NOT EXISTS (
		               SELECT FROM tingting.runs WHERE key BETWEEN rpad(left(text, 16), 32, '0')::uuid AND rpad(left(text, 16), 32, 'f')::uuid) END`,
		texts).From(ctx, b.db)
	for _, place := range places {
		found = append(found, keys[place])
	}
	slices.SortFunc(found, func(a, b key) int { return p.rowsOf[a][0] - p.rowsOf[b][0] })
	return found, err
}
