package sheet

import (
	"context"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/sheets"
)

const rememberFor = 5 * time.Minute

// book is what this process knows of one spreadsheet. It saves calls and is
// never trusted: each batch reads the headers again along with the keys.
type book struct {
	db     *store.DB
	client *sheets.Client
	rest   time.Duration

	id     string
	pages  map[string]*page // by the name that rows give
	until  time.Time
	rhythm rhythm
}

func (b *book) forget() { b.pages = nil }

// write returns nil only if it has ended every entry.
func (b *book) write(ctx context.Context, entries []*entry) error {
	if len(entries) == 0 {
		return nil
	}
	if time.Now().After(b.until) || slices.ContainsFunc(entries, func(e *entry) bool { return b.pages[e.tab] == nil }) {
		if err := b.locate(ctx, entries); err != nil {
			return err
		}
	}
	var plans []*plan
	for _, e := range entries {
		i := slices.IndexFunc(plans, func(p *plan) bool { return p.page == b.pages[e.tab] })
		if i < 0 {
			i, plans = len(plans), append(plans, &plan{page: b.pages[e.tab]})
		}
		plans[i].entries = append(plans[i].entries, e)
	}

	if err := b.read(ctx, plans); err != nil {
		return err
	}
	for _, p := range plans {
		if err := b.takeOver(ctx, p); err != nil {
			return err
		}
	}
	plans = slices.DeleteFunc(plans, func(p *plan) bool { return !p.decide() })
	if err := b.update(ctx, plans); err != nil {
		return err
	}
	for _, p := range plans {
		if err := b.add(ctx, p); err != nil {
			return err
		}
	}
	return b.verify(ctx, slices.DeleteFunc(plans, func(p *plan) bool { return len(p.changed)+len(p.added) == 0 }))
}

// locate finds the entries' tabs: by title, else by the id that the title last had, else by making them.
func (b *book) locate(ctx context.Context, entries []*entry) error {
	tabs, err := b.client.Tabs(ctx, b.id)
	if err != nil {
		return err
	}
	type former struct {
		Name string
		ID   int64
	}
	formerly, err := store.All[former](ctx, b.db, `SELECT name, tab_id FROM tingting.sheet_tabs WHERE spreadsheet = $1`, b.id)
	if err != nil {
		return err
	}

	pages, byID := map[string]*page{}, map[int64]*page{}
	var names []string
	var ids []int64
	for _, e := range entries {
		if pages[e.tab] != nil {
			continue
		}
		i := slices.IndexFunc(tabs, func(t sheets.Tab) bool { return sheets.Fold(t.Title) == sheets.Fold(e.tab) })
		if i < 0 {
			i = slices.IndexFunc(tabs, func(t sheets.Tab) bool { return slices.Contains(formerly, former{e.tab, t.ID}) })
		}
		if i < 0 {
			made, err := b.client.AddTab(ctx, b.id, e.tab)
			if err != nil {
				return err
			}
			i, tabs = len(tabs), append(tabs, made)
		}
		id := tabs[i].ID
		if byID[id] == nil {
			byID[id] = &page{Tab: tabs[i]}
		}
		pages[e.tab], names, ids = byID[id], append(names, e.tab), append(ids, id)
	}

	// Before any row is written, so that a rename after it cannot lead to a second tab.
	_, err = b.db.Exec(ctx, `
		INSERT INTO tingting.sheet_tabs AS t (spreadsheet, name, tab_id) SELECT $1, * FROM unnest($2::text[], $3::bigint[])
		ON CONFLICT (spreadsheet, name) DO UPDATE SET tab_id = excluded.tab_id WHERE t.tab_id <> excluded.tab_id`, b.id, names, ids)
	if err == nil {
		b.pages, b.until = pages, time.Now().Add(rememberFor)
	}
	return err
}
