// Package ledger keeps the books. Each real transfer is one transaction, an
// order's paid is the sum of its transactions, and whatever announces a change
// is queued in the commit that makes it.
package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/seal"
	"github.com/tingting/tingting/shared/store"
	"github.com/tingting/tingting/shared/vietqr"
)

// Options describe the shop. The zero value keeps books and tells nobody.
type Options struct {
	Payee   vietqr.Payee // zero: no QR codes, and money may come to any account
	Notices bool         // queue Telegram notices
	Events  bool         // queue events for the shop
	English bool         // notices in English, not Vietnamese
	// With both PublicURL and PayLinks, orders have a pay_url.
	PublicURL string
	PayLinks  seal.Signer
	Console   bool // notices may link to the console
	// Wake is called after an operator's act that queued tasks. Record leaves
	// waking to its caller, who knows how long the gateway will wait.
	Wake func(context.Context)
	// Lists are the gateways to reconcile with.
	Lists []gateway.List
}

// Ledger is one shop's books.
type Ledger struct {
	db       *store.DB
	options  Options
	recorder *recorder
}

// New returns the ledger in db.
func New(db *store.DB, options Options) *Ledger { return &Ledger{db, options, newRecorder(db)} }

// Payee returns the shop's account, which is zero if none is set.
func (l *Ledger) Payee() vietqr.Payee { return l.options.Payee }

// PayeeOf returns the account that an order's QR code pays.
func (l *Ledger) PayeeOf(Order) vietqr.Payee { return l.options.Payee }

// books is the ledger during one change.
type books struct {
	*Ledger
	tx     pgx.Tx
	drafts []queue.Draft
}

// change runs work in one commit, together with the tasks that it drafts.
// Changes take turns under one lock: a shop has few enough, and so an order and
// the money for it can never each miss the other. Recording does not wait for it.
func (l *Ledger) change(ctx context.Context, work func(*books) error) (queued bool, err error) {
	b := &books{Ledger: l}
	err = l.db.Tx(ctx, func(tx pgx.Tx) error {
		b.tx = tx
		// A process that freezes or vanishes here must not keep the lock. Every query
		// has its index, which a sale that outruns the statistics must not talk it out of.
		_, err := tx.Exec(ctx, `
			SELECT set_config('idle_in_transaction_session_timeout', '20s', true), set_config('enable_seqscan', 'off', true),
			       set_config('jit', 'off', true), pg_advisory_xact_lock(0, hashtext('tingting.ledger'))`)
		if err != nil {
			return err
		}
		if err := work(b); err != nil {
			return err
		}
		return queue.Add(ctx, tx, b.drafts...)
	})
	return err == nil && len(b.drafts) > 0, err
}

// act is a change that returns a value, made from outside the drainer.
func act[T any](ctx context.Context, l *Ledger, work func(*books) (T, error)) (result T, err error) {
	queued, err := l.change(ctx, func(b *books) (err error) {
		result, err = work(b)
		return err
	})
	if queued && l.options.Wake != nil {
		l.options.Wake(ctx)
	}
	return result, err
}

func (b *books) notify(text string) {
	if b.options.Notices {
		b.drafts = append(b.drafts, queue.NewDraft(queue.KindTelegram, queue.Message{Text: text}))
	}
}

func emit[T Order | Transaction](b *books, event string, data T) {
	if b.options.Events {
		b.drafts = append(b.drafts, queue.NewDraft(queue.KindWebhook, queue.Event[T]{Type: event, Data: data}))
	}
}
