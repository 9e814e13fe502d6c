package casso

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tingting/tingting/shared/service/wire"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// List reads the transactions of every account that a business has at Casso.
type List struct{ api wire.API }

// NewList calls baseURL, such as https://oauth.casso.vn.
func NewList(baseURL, apiKey string) *List {
	return &List{wire.NewAPI("Casso", baseURL, "Apikey", apiKey)}
}

// Gateway names the gateway.
func (*List) Gateway() string { return Gateway }

// Page returns one page, counted from 1, of what was booked from one time until
// before another, oldest first. Casso filters by whole days and does not say
// whether the last one counts, so a day more is asked for, and the caller trims.
func (l *List) Page(ctx context.Context, from, until time.Time, page int) (batch bank.Batch, more bool, err error) {
	body, err := l.api.Get(ctx, "/v2/transactions", url.Values{
		"fromDate": {from.In(bank.Vietnam).Format(time.DateOnly)},
		"toDate":   {until.Add(bank.Day - time.Nanosecond).In(bank.Vietnam).Format(time.DateOnly)},
		"sort":     {"ASC"},
		"pageSize": {"100"},
		"page":     {strconv.Itoa(page)},
	})
	if err != nil {
		return batch, false, err
	}
	var reply struct {
		Error int
		Data  *struct {
			TotalPages int
			Records    []json.RawMessage
		}
	}
	if json.Unmarshal(body, &reply) != nil || reply.Error != 0 || reply.Data == nil {
		return batch, false, l.api.Refusal(http.StatusOK, body)
	}
	for _, record := range reply.Data.Records {
		batch.Add(parseRecord(RoadList, record))
	}
	return batch, len(reply.Data.Records) > 0 && page < reply.Data.TotalPages, nil
}
