// Package hook turns the calls of forms and platforms into events of the shop's own.
// A call makes one event, however often it is repeated or replayed from the spool.
package hook

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/ledger"
)

const (
	// Path is followed by a hook's name.
	Path = "/webhooks/in/"
	// Source is the hooks' part of the path, and their name in the spool.
	Source = "in"
	// repeatTime is how long the same data is a repeat, from a sender that gives its calls no id.
	repeatTime = 10 * time.Minute
)

// Event returns the type of a hook's events.
func Event(name string) string { return ledger.CustomPrefix + name }

// call is also an entry of the spool.
type call struct {
	Hook   string `json:"hook"`
	Digest []byte `json:"digest"` // of its id, or else of its data
	HasID  bool   `json:"has_id"`
	// At keeps the spool from taking two calls of one body, an hour apart, for one.
	At   time.Time  `json:"at"`
	Data rule.Value `json:"data"`
}

// Inbox stores the calls that have shown their key.
type Inbox struct {
	DB    *store.DB
	Spool *intake.Spool
	Wake  func(context.Context)
}

// Receive commits a call, or spools it. id is the sender's own for the call, or "".
func (in Inbox) Receive(ctx context.Context, name, id string, data rule.Value) error {
	digest := sha256.Sum256(data.JSON())
	if id != "" {
		digest = sha256.Sum256([]byte("id " + id))
	}
	c := call{name, digest[:], id != "", time.Now(), data}
	entry, err := json.Marshal(c)
	if err != nil {
		return err
	}
	stored := false
	err = in.Spool.CommitOrKeep(ctx, Source, entry, func(ctx context.Context) error {
		err := in.commit(ctx, c)
		stored = err == nil
		return err
	})
	if stored { // also for a repeat: the first call may have died before its wake
		in.Wake(ctx)
	}
	return err
}

// Replay is the intake.Reader of what Receive has spooled.
func (in Inbox) Replay(ctx context.Context, entries []intake.Entry) error {
	calls := make([]call, len(entries))
	for i, entry := range entries {
		if json.Unmarshal(entry.Body, &calls[i]) != nil || calls[i].Hook == "" {
			return fault.Invalid("unreadable_entry", "the spooled entry is not a call to a hook")
		}
	}
	return in.commit(ctx, calls...)
}

func (in Inbox) commit(ctx context.Context, calls ...call) error {
	// Each call locks its hook, so two replays must take the hooks in one order.
	slices.SortStableFunc(calls, func(a, b call) int { return strings.Compare(a.Hook, b.Hook) })
	batch := &pgx.Batch{}
	for _, c := range calls {
		within := repeatTime
		if c.HasID {
			within = ledger.KeepEvents
		}
		batch.Queue(`SELECT tingting.receive_call($1, $2, $3, $4, $5::text::json)`, c.Hook, c.Digest, c.At, within, string(c.Data.JSON()))
	}
	return in.DB.SendBatch(ctx, batch).Close()
}

// Call is the last that a hook has had.
type Call struct {
	At   time.Time  `json:"at"`
	Data rule.Value `json:"data"`
}

// LastCalls reads the last call, of those that are kept, of each of some hooks. One that holds nothing, such as a ping, counts only if there is no other.
func LastCalls(names ...string) store.Reading[map[string]Call] {
	return store.Row(pgx.RowTo[map[string]Call], `
		SELECT coalesce(json_object_agg(name, json_build_object('at', received_at, 'data', data)), '{}')
		FROM unnest($1::text[]) name, LATERAL (
			SELECT received_at, data
			FROM (SELECT * FROM tingting.hook_calls WHERE hook = name ORDER BY received_at DESC LIMIT 10) recent JOIN tingting.snapshots s ON s.id = snapshot_id
			ORDER BY data::text = '{}', received_at DESC LIMIT 1) last`, append([]string{}, names...))
}

// NameIn returns the name of the hook that a path leads to.
func NameIn(path string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(path, Path), "/"), "-", "_"))
}
