package report

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/gateway"
)

// Health is what in the books needs a person.
type Health struct {
	Awaiting
	// Unreadable are the newest twenty authentic bodies of the last 30 days that could not be read.
	Unreadable []UnreadableBody
	// Reconciliations has each gateway that is set up for it and has been tried.
	Reconciliations []Reconciliation
	// SweptAt is when the hourly sweep last ran; nil if it never has.
	SweptAt *time.Time
}

// UnreadableBody describes a row of tingting.unreadable_bodies.
type UnreadableBody struct {
	ID         int64     `json:"id"`
	Gateway    string    `json:"gateway"`
	Reason     string    `json:"reason"`
	ReceivedAt time.Time `json:"received_at"`
}

// Reconciliation is how the comparison with one gateway is going.
type Reconciliation struct {
	Gateway    string     `json:"gateway"`
	TurnedOnAt time.Time  `json:"turned_on_at"`
	CheckedAt  *time.Time `json:"checked_at"` // when the last complete pass began; nil if there is none yet
	// PassBeganAt is set while a pass is unfinished.
	PassBeganAt *time.Time `json:"pass_began_at"`
	// Failures counts the runs in a row that failed. Problem is the latest cause, and holds no key.
	Failures     int        `json:"failures"`
	FailingSince *time.Time `json:"failing_since"`
	Problem      string     `json:"problem"`
	// OtherAccounts counts the rows that the last pass left out, because their account is not in the settings.
	OtherAccounts int `json:"other_accounts"`
	// NoWebhooks says that the gateway's webhook is on, and yet brought none of the last three payments in its list.
	NoWebhooks bool `json:"no_webhooks"`
}

// ReadHealth reports what needs a person.
func ReadHealth(gateways []gateway.Gateway) store.Reading[Health] {
	var listed, hooked []string
	for _, g := range gateways {
		if g.List != nil {
			listed = append(listed, g.ID)
		}
		if g.Webhook.On() {
			hooked = append(hooked, g.ID)
		}
	}
	scan := func(row pgx.CollectableRow) (h Health, err error) {
		err = row.Scan(&h.Awaiting, &h.SweptAt, &h.Unreadable, &h.Reconciliations)
		return h, err
	}
	// A payment counts once its webhook has had ten minutes to come.
	return store.Row(scan, `
		SELECT `+awaiting+`, (SELECT last_at FROM tingting.sweeps),
		       (SELECT json_agg(u) FROM (
		            SELECT id, gateway, reason, received_at FROM tingting.unreadable_bodies
		            WHERE received_at > now() - interval '30 days' ORDER BY id DESC LIMIT 20) u),
		       (SELECT json_agg(x) FROM (
		            SELECT r.*, gateway = ANY ($3::text[]) AND (
		                SELECT count(*) FILTER (WHERE roads = 1 AND listed) = 3 FROM (
		                    SELECT seen.* FROM (
		                        SELECT id, booked_at FROM tingting.transactions
		                        WHERE booked_at BETWEEN now() - interval '7 days' AND now() - interval '10 minutes' AND direction = 'in' AND NOT quiet
		                        ORDER BY booked_at DESC LIMIT 50) t, LATERAL (
		                        SELECT count(*) AS roads, bool_or(road LIKE '%.list') AS listed
		                        FROM tingting.sightings WHERE transaction_id = t.id AND gateway = r.gateway) seen
		                    WHERE seen.roads > 0 ORDER BY t.booked_at DESC LIMIT 3) latest) IS TRUE AS no_webhooks
		            FROM tingting.reconciliations r WHERE gateway = ANY ($2::text[]) ORDER BY gateway) x)`,
		"infinity", listed, hooked)
}
