package chaos_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/books/ledger"
)

// call asks the API of any server until one answers without failing.
func (s *storm) call(ctx context.Context, method, path, body string) outbound.Reply {
	for ctx.Err() == nil {
		request, _ := http.NewRequestWithContext(ctx, method, s.anyServer()+path, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+s.apiKey)
		if reply, err := outbound.Do(http.DefaultClient, request, 64<<20); err == nil && reply.Status != http.StatusServiceUnavailable {
			return reply
		}
		time.Sleep(50 * time.Millisecond)
	}
	return outbound.Reply{}
}

func (s *storm) anyServer() string { return "http://" + s.addresses[rand.IntN(servers)] }

// subject holds the fields of an event's order or transaction that the storm needs.
type subject struct {
	ID      int64
	Code    string
	Amount  int64
	Paid    int64
	Version int
}

// reader follows GET /v1/events, and keeps a mirror of the orders.
type reader struct {
	after    string
	mirror   map[string]subject // by code
	received map[int64]int      // by amount
	events   int
	gaps     []string
}

// restoredVersions is below the version to which an order jumps at its first change after a restore.
const restoredVersions = 1_000_000

// catchUp reads until a page is empty, and has staff put right each mistake that it shows.
func (s *storm) catchUp(ctx context.Context) {
	var staff sync.WaitGroup
	defer staff.Wait()
	for r := &s.reader; ctx.Err() == nil; {
		var page struct {
			Events []struct {
				Type string
				Data subject
			}
			Next string
		}
		reply := s.call(ctx, http.MethodGet, "/v1/events?limit=1000&after="+r.after, "")
		if err := json.Unmarshal(reply.Body, &page); ctx.Err() == nil && (err != nil || reply.Status != http.StatusOK) {
			s.t.Errorf("reading events: %d %.200s", reply.Status, reply.Body)
		}
		if len(page.Events) == 0 {
			return
		}
		for _, e := range page.Events {
			switch e.Type {
			case ledger.OrderCreated, ledger.OrderUpdated:
				if had := r.mirror[e.Data.Code].Version; e.Data.Version != had+1 && (had >= restoredVersions || e.Data.Version < restoredVersions) {
					r.gaps = append(r.gaps, fmt.Sprintf("order %s went from version %d to %d", e.Data.Code, had, e.Data.Version))
				}
				r.mirror[e.Data.Code] = e.Data
			case ledger.TransactionReceived:
				r.received[e.Data.Amount]++
				if pays := s.transfers[e.Data.Amount/1000-1].pays; pays != nil {
					staff.Go(func() { s.assign(ctx, e.Data, pays) })
					staff.Go(func() { s.assign(ctx, e.Data, pays) }) // a second person, with the same page open
				}
			}
		}
		r.after, r.events = page.Next, r.events+len(page.Events)
	}
}

func (s *storm) assign(ctx context.Context, seen subject, pays []*order) {
	var shares []string
	for _, o := range pays {
		shares = append(shares, fmt.Sprintf(`{"order_code":%q,"amount":%d}`, o.code, o.amount))
	}
	body := fmt.Sprintf(`{"version":%d,"allocations":[%s]}`, seen.Version, strings.Join(shares, ","))
	s.desks <- struct{}{}
	defer func() { <-s.desks }()
	reply := s.call(ctx, http.MethodPost, fmt.Sprintf("/v1/transactions/%d/assign", seen.ID), body)
	if ctx.Err() == nil && reply.Status != http.StatusOK && reply.Status != http.StatusConflict {
		s.t.Errorf("assigning transaction %d: %d %s", seen.ID, reply.Status, reply.Body)
	}
}
