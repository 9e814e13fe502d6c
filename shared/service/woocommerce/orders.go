package woocommerce

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

func orderRoute(id int64) string { return "/orders/" + strconv.FormatInt(id, 10) }

// Order reads one order, also from the trash. The error may be ErrNoOrder.
func (c *Client) Order(ctx context.Context, id int64) (Order, error) {
	data, _, err := get[json.RawMessage](ctx, c, orderRoute(id), url.Values{"_fields": {orderFields}})
	if err != nil {
		return Order{}, err
	}
	return parseOrderOf(id, data)
}

func parseOrderOf(id int64, data []byte) (Order, error) {
	order, err := ParseOrder(data)
	if err == nil && order.ID != id {
		return Order{}, fmt.Errorf("%w: asked for order %d, it sent order %d", ErrUnreadable, id, order.ID)
	}
	return order, err
}

// Orders reads up to PageSize orders in one call. It leaves out drafts, the
// trash and what cannot be read: Order says which of these a missing one is.
func (c *Client) Orders(ctx context.Context, ids []int64) (map[int64]Order, error) {
	var include []string
	for _, id := range ids {
		include = append(include, strconv.FormatInt(id, 10))
	}
	rows, _, err := get[[]json.RawMessage](ctx, c, "/orders", url.Values{
		"include": {strings.Join(include, ",")}, "per_page": {strconv.Itoa(PageSize)}, "_fields": {orderFields},
	})
	orders := map[int64]Order{}
	for _, row := range rows {
		if order, err := ParseOrder(row); err == nil && slices.Contains(ids, order.ID) {
			orders[order.ID] = order
		}
	}
	return orders, err
}

// MarkPaid marks an order paid, and returns it as the shop then has it.
// WooCommerce would reopen a cancelled or completed order without a word, so
// the order must have been read just now, and must await a payment that is not on delivery.
func (c *Client) MarkPaid(ctx context.Context, order Order, transactionID string) (Order, error) {
	if !order.AwaitsPayment() || order.IsCOD() {
		return order, fmt.Errorf("order %s is %s, and does not await payment", order.Number, order.Status)
	}
	change := struct {
		Status        Status `json:"status,omitempty"`
		SetPaid       bool   `json:"set_paid,omitempty"`
		TransactionID string `json:"transaction_id"`
	}{TransactionID: transactionID}
	// set_paid does nothing to an order on hold. Going through pending makes it
	// work, and completes downloads, but returns the stock and takes it again.
	switch {
	case order.Status != OnHold:
		change.SetPaid = true
	case order.NoHandling:
		change.Status, change.SetPaid = Pending, true
	default:
		change.Status = Processing
	}
	data, err := write[json.RawMessage](ctx, c, orderRoute(order.ID), change)
	if err != nil {
		return order, err
	}
	return parseOrderOf(order.ID, data)
}

// TryWrite asks to change an order that no shop has, to learn whether a change would get through.
func (c *Client) TryWrite(ctx context.Context) error {
	_, err := write[json.RawMessage](ctx, c, orderRoute(math.MaxInt32), struct{}{})
	if errors.Is(err, ErrNoOrder) {
		return nil
	}
	return err
}

// Note is a private note on an order.
type Note struct {
	ID   int64  `json:"id,omitempty"`
	Text string `json:"note"`
}

// Notes returns an order's notes, oldest first.
func (c *Client) Notes(ctx context.Context, id int64) ([]Note, error) {
	notes, _, err := get[[]Note](ctx, c, orderRoute(id)+"/notes", url.Values{})
	// The shop's own order is by the second, and so is not reliable.
	slices.SortFunc(notes, func(a, b Note) int { return cmp.Compare(a.ID, b.ID) })
	return notes, err
}

// AddNote adds a note that only staff see. A repeat adds it again.
func (c *Client) AddNote(ctx context.Context, id int64, text string) error {
	_, err := write[Note](ctx, c, orderRoute(id)+"/notes", Note{Text: text})
	return err
}
