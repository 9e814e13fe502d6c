package console_test

import (
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/line"
)

func TestAPageCostsAFixedNumberOfRoundTrips(t *testing.T) {
	s := newShop(t)
	code, order := s.bill("vest", 600_000)
	paid := s.transfer(600_000, code)
	for i := range 10 {
		s.Pay(t, standin.Payment{ID: int64(100 + i), Amount: int64(i+1) * 1000, Memo: code})
	}
	s.Settle(t)
	counted := line.Start(t, s.PG.URL, time.Now)
	s.Settings["TINGTING_DATABASE_URL"] = counted.URL
	a, b := s.elsewhere()
	b.client.Jar = s.client.Jar
	for path, most := range map[string]int{
		a.PayLinks.Path(code): 1, a.PayLinks.Path(code) + "/state": 1,
		"/console": 5, "/console/more": 1, "/console/orders": 2, "/console/transactions?show=in": 3, review: 4, order: 4, paid: 5,
	} {
		// The least of three leaves out connecting, and the ping of a connection that has been idle.
		least := math.MaxInt
		for range 3 {
			counted.Trips()
			b.get(path).is(http.StatusOK)
			least = min(least, len(counted.Trips()))
		}
		if least > most {
			t.Errorf("%s costs %d round trips, want at most %d", path, least, most)
		}
	}
}
