// Package woocommerce keeps a shop's orders, of the methods that we collect, and ours in agreement.
//
// A webhook, the poll and a change in our books all do the same thing: they
// queue a task that names an order. The task reads both sides afresh and writes
// only what differs. So a task may be repeated, late or out of order, and the
// webhook that our own write causes finds nothing to do. The tasks share one
// lane, which works one batch at a time.
package woocommerce

import (
	"context"
	"log/slog"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

const (
	// Kind is the task that makes one order agree on both sides.
	Kind = "woocommerce.sync"
	// Lane holds all tasks of Kind.
	Lane = "woo"
)

type payload struct {
	Order int64 `json:"order"`
}

// Sync drafts the tasks for some of the shop's orders.
func Sync(ids ...int64) (drafts []queue.Draft) {
	for _, id := range ids {
		drafts = append(drafts, queue.NewSend(Kind, payload{id}).In(Lane))
	}
	return drafts
}

const referencePrefix = "woo-"

// Reference is our reference for an order of the shop.
func Reference(id int64) string { return referencePrefix + strconv.FormatInt(id, 10) }

func parseReference(reference string) (id int64, ok bool) {
	id, err := strconv.ParseInt(strings.TrimPrefix(reference, referencePrefix), 10, 64)
	return id, err == nil && id > 0 && Reference(id) == reference
}

// Shop is the connection to one WooCommerce shop.
type Shop struct {
	db        *store.DB
	books     *ledger.Ledger
	log       *slog.Logger
	client    *woocommerce.Client
	wake      func(context.Context)
	site      string
	secret    woocommerce.Secret
	publicURL string
	methods   methods
	language  i18n.Language
	tell      func(text string) []queue.Draft
}

// Options are what a Shop works with.
type Options struct {
	DB    *store.DB
	Books *ledger.Ledger
	Log   *slog.Logger
	Wake  func(context.Context) // the drainer
	// Tell drafts a notice to the team.
	Tell func(text string) []queue.Draft
}

// New returns the Shop of settings that have a WooURL. It does no I/O.
func New(s *config.Settings, o Options) *Shop {
	return &Shop{
		db: o.DB, books: o.Books, log: o.Log, wake: o.Wake, site: s.WooURL, secret: woocommerce.Secret(s.WooWebhookSecret),
		client:    woocommerce.New(s.WooURL, woocommerce.Keys{Key: s.WooKey, Secret: s.WooSecret, InQuery: s.WooKeysIn == "query"}),
		publicURL: s.PublicURL, methods: parseMethods(s.WooMethods), language: i18n.Language(s.Language), tell: o.Tell,
	}
}

// Site is the shop's address.
func (s *Shop) Site() string { return s.site }
