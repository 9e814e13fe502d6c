package woocommerce

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// overlap allows for an order that is saved some time after it was stamped, and
// for a proxy whose clock is ahead of the shop's.
const overlap = 10 * time.Minute

// Changes is one page of the orders that have changed.
type Changes struct {
	IDs []int64
	// Next is the time, by the shop's clock, from which a later listing misses nothing.
	Next time.Time
}

// Changed lists the orders that changed after a time, those in the trash too,
// and gives each page to take. An order may be listed more than once.
func (c *Client) Changed(ctx context.Context, after time.Time, take func(Changes)) error {
	// "any" leaves out the trash, even in a list of statuses.
	var trash Changes
	err := c.walk(ctx, Trash, after, func(page Changes) {
		trash = Changes{IDs: append(trash.IDs, page.IDs...), Next: page.Next}
	})
	if err != nil {
		return err
	}
	return c.walk(ctx, "any", after, func(page Changes) {
		page.IDs, trash.IDs = append(page.IDs, trash.IDs...), nil
		if page.Next.After(trash.Next) {
			page.Next = trash.Next
		}
		take(page)
	})
}

var errUnsorted = errors.New("WooCommerce does not list its orders by when they changed; update it")

// walk lists the orders of one status.
//
// An order that changes meanwhile moves to the end of the list, and counting
// pages would then skip another. So each call starts at the last second seen,
// and pages are counted only within a second that fills one.
func (c *Client) walk(ctx context.Context, status Status, after time.Time, take func(Changes)) error {
	var began time.Time
	after = after.Truncate(time.Second)
	for page := 1; ; {
		rows, header, err := get[[]changeJSON](ctx, c, "/orders", url.Values{
			// With a Z at its end, WooCommerce shifts the time by the shop's zone and loses orders.
			"modified_after": {after.UTC().Format(momentLayout)}, "dates_are_gmt": {"true"},
			"status": {string(status)}, "orderby": {"modified"}, "order": {"asc"},
			"per_page": {strconv.Itoa(PageSize)}, "page": {strconv.Itoa(page)}, "_fields": {"id,date_modified_gmt"},
		})
		if err != nil {
			return err
		}
		if began.IsZero() {
			began = shopTime(header)
		}
		var changes Changes
		for _, row := range rows {
			changes.IDs = append(changes.IDs, row.ID)
		}
		if len(rows) < PageSize {
			changes.Next = began.Add(-overlap)
			take(changes)
			return nil
		}
		changes.Next = time.Time(rows[len(rows)-1].Modified).Add(-time.Second) // the bound is exclusive
		switch {
		case changes.Next.Before(after):
			return errUnsorted
		case changes.Next.Equal(after):
			page++
		default:
			after, page = changes.Next, 1
		}
		take(changes)
	}
}

type changeJSON struct {
	ID       int64  `json:"id"`
	Modified moment `json:"date_modified_gmt"`
}

func shopTime(header http.Header) time.Time {
	if at, err := http.ParseTime(header.Get("Date")); err == nil {
		return at
	}
	return time.Now()
}
