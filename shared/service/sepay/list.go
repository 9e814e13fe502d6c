package sepay

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/service/wire"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// pace keeps a run of pages under SePay's three requests a second.
const pace = 350 * time.Millisecond

// List reads the transactions of every account that a company has at SePay.
type List struct{ api wire.API }

// NewList calls baseURL, such as https://userapi.sepay.vn.
func NewList(baseURL, token string) *List {
	return &List{wire.NewAPI("SePay", baseURL, "Bearer", token)}
}

// Gateway names the gateway.
func (*List) Gateway() string { return Gateway }

// Page returns one page, counted from 1, of what was booked from one time until
// before another. The oldest come first, so that new money moves no earlier page.
func (l *List) Page(ctx context.Context, from, until time.Time, page int) (batch bank.Batch, more bool, err error) {
	if page > 1 {
		if err := clock.Sleep(ctx, pace); err != nil {
			return batch, false, err
		}
	}
	body, err := l.api.Get(ctx, "/v2/transactions", url.Values{
		"transaction_date_from": {from.In(bank.Vietnam).Format(time.DateTime)},
		"transaction_date_to":   {until.Add(-time.Nanosecond).In(bank.Vietnam).Format(time.DateTime)},
		"transaction_date_sort": {"asc"},
		"per_page":              {"100"},
		"page":                  {strconv.Itoa(page)},
	})
	if err != nil {
		return batch, false, err
	}
	var reply struct {
		Status json.RawMessage
		Data   []json.RawMessage
		Meta   struct {
			Pagination struct {
				HasMore  bool `json:"has_more"`
				LastPage int  `json:"last_page"`
			}
		}
	}
	if json.Unmarshal(body, &reply) != nil || reply.Data == nil || string(reply.Status) == `"error"` {
		return batch, false, l.api.Refusal(http.StatusOK, body)
	}
	for _, row := range reply.Data {
		batch.Add(parseRow(row))
	}
	pages := reply.Meta.Pagination
	return batch, len(reply.Data) > 0 && (pages.HasMore || page < pages.LastPage), nil
}

func parseRow(row json.RawMessage) (bank.Transfer, error) {
	object, err := wire.ParseObject("a row", row)
	f := wire.Fields{Object: object, Err: err}
	t := bank.Transfer{
		Gateway: Gateway, Road: RoadList, Raw: row,
		ID:             f.ID("id"),
		Direction:      f.Direction("transfer_type"),
		Account:        f.Label("account_number"),
		VirtualAccount: f.Label("va"),
		Reference:      f.Label("reference_number"),
		Memo:           f.Text("transaction_content"),
	}
	t.Simulated = simulated.MatchString(t.Reference)
	t.Amount = f.Amount("amount_" + string(t.Direction))
	t.BookedAt, t.Precision = f.Time("transaction_date")
	return t, f.Err
}
