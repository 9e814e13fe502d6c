// Package bank holds what every gateway reports in its own way: a transfer of
// whole đồng, booked at a time in Vietnam.
package bank

import "time"

// MaxAmount is the largest amount accepted anywhere: the 13 digits that a
// VietQR code can carry. Sums of such amounts stay far inside an int64.
const MaxAmount int64 = 9_999_999_999_999

// Vietnam is the zone of every time that comes without one, and of every time shown.
var Vietnam = time.FixedZone("ICT", 7*60*60)

// Direction says whether money entered or left the shop's account.
type Direction string

const (
	In  Direction = "in"
	Out Direction = "out"
)

// Transfer is one sighting of a movement of money. Its text is valid UTF-8
// without NUL, so that Postgres takes it.
type Transfer struct {
	Gateway string // "sepay", "casso" or "payos"
	// Road is the way by which the gateway told us, such as "sepay.webhook" or
	// "sepay.list". One road reports a real transfer under exactly one ID.
	Road      string
	ID        string
	Direction Direction
	Amount    int64 // 1 to MaxAmount
	Account   string
	// VirtualAccount is the alias that the payer used for Account, if any.
	VirtualAccount string
	Reference      string // the bank's; neither unique nor always present
	Memo           string
	// The transfer was booked within Precision from BookedAt: a second, a minute or a day.
	BookedAt  time.Time
	Precision time.Duration
	// OrderReference is the order that the gateway itself names (payOS's orderCode).
	OrderReference string
	// Ping marks a dashboard's test call, which is never money.
	Ping bool
	// Simulated marks a transfer from a gateway's test mode, which is no real money.
	Simulated bool
	// Raw is the body, or this transfer's part of a batch, as it was received.
	Raw []byte
}
