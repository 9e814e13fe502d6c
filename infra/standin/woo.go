package standin

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Woo is a WooCommerce shop in UTC+7, as version 10.9 behaves. Its methods are
// what buyers and staff do there. It sends no webhook until a test runs its scheduler.
type Woo struct {
	Mishaps
	URL, Key, Secret, WebhookSecret string

	mu        sync.Mutex
	host      WooHost
	ahead     time.Duration
	lastID    int64
	orders    map[int64]*WooOrder
	webhooks  []*WooWebhook
	due       []wooDue
	lostFor   []string
	afterNext func()
}

// WooHost is how a shop's WordPress differs from the usual.
type WooHost struct {
	PlainPermalinks    bool
	DropsAuthorization bool
	ReadOnlyKey        bool
	Refuses            string // an HTTP method that its firewall turns away
	Prefix             string // what a theme prints before every reply
}

// WooOrder is an order there. Checkout fills in what is empty.
type WooOrder struct {
	ID                                int64
	Key                               string
	Status                            string // default: on-hold, as a bank transfer's checkout leaves it
	Total, Currency, Method           string // default: 350000, VND and bacs
	FirstName, LastName, Phone, Email string
	Item                              string
	Downloads                         bool // it needs no handling
	TransactionID                     string
	Created, Modified, Paid           time.Time

	Notes   []string
	Updates int // through the API, even those that changed nothing

	beforeTrash string
}

// NewWoo returns a shop with fresh keys and no webhooks.
func NewWoo() *Woo {
	return &Woo{Key: "ck_" + rand.Text(), Secret: "cs_" + rand.Text(), WebhookSecret: rand.Text(), lastID: 1000, orders: map[int64]*WooOrder{}}
}

// AddWoo starts a WooCommerce shop, and adds its settings to the World's.
func (w *World) AddWoo() *Woo {
	shop := NewWoo()
	shop.URL = w.serve(shop)
	w.Settings["TINGTING_WOO_URL"] = shop.URL
	w.Settings["TINGTING_WOO_KEY"] = shop.Key
	w.Settings["TINGTING_WOO_SECRET"] = shop.Secret
	w.Settings["TINGTING_WOO_WEBHOOK_SECRET"] = shop.WebhookSecret
	return shop
}

// SetHost changes how the shop is hosted.
func (s *Woo) SetHost(host WooHost) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.host = host
}

// Advance moves the shop's clock.
func (s *Woo) Advance(by time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ahead += by
}

func (s *Woo) now() time.Time { return time.Now().Add(s.ahead).UTC().Truncate(time.Second) }

// Checkout places an order and returns its id. As at the block checkout,
// order.updated is scheduled before order.created.
func (s *Woo) Checkout(o WooOrder) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	o.ID, o.Key = cmp.Or(o.ID, s.lastID), "wc_order_"+rand.Text()[:13]
	o.Total, o.Currency, o.Method = cmp.Or(o.Total, "350000"), cmp.Or(o.Currency, "VND"), cmp.Or(o.Method, "bacs")
	o.Item, o.Created = cmp.Or(o.Item, "Áo dài"), cmp.Or(o.Created, s.now())
	s.orders[o.ID] = &o
	s.setStatus(&o, cmp.Or(o.Status, "on-hold"))
	s.saved(&o, "order.updated")
	if o.Status != "checkout-draft" {
		s.schedule("order.created", o.ID)
	}
	return o.ID
}

// Edit changes an order as staff do. It does nothing to one that was deleted.
func (s *Woo) Edit(id int64, change func(*WooOrder)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.orders[id]; o != nil {
		change(o)
		s.setStatus(o, o.Status)
		s.saved(o, "order.updated")
	}
}

// SetStatus is an Edit of the status.
func (s *Woo) SetStatus(id int64, status string) { s.Edit(id, func(o *WooOrder) { o.Status = status }) }

// SetTotal is an Edit of the total.
func (s *Woo) SetTotal(id, total int64) {
	s.Edit(id, func(o *WooOrder) { o.Total = strconv.FormatInt(total, 10) })
}

// Trash moves an order to the trash, where the API can still read it.
func (s *Woo) Trash(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.orders[id]; o != nil && o.Status != "trash" {
		o.beforeTrash, o.Status = o.Status, "trash"
		s.saved(o, "order.deleted")
	}
}

// Restore takes an order out of the trash.
func (s *Woo) Restore(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.orders[id]; o != nil && o.Status == "trash" {
		o.Status = o.beforeTrash
		s.saved(o, "order.restored")
	}
}

// Delete removes an order for good. No webhook tells of it, and no list shows it.
func (s *Woo) Delete(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.orders, id)
}

// Order returns an order as it now stands; the zero order if it was deleted.
func (s *Woo) Order(id int64) WooOrder {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.orders[id] == nil {
		return WooOrder{}
	}
	o := *s.orders[id]
	o.Notes = slices.Clone(o.Notes)
	return o
}

func (s *Woo) setStatus(o *WooOrder, status string) {
	o.Status = status
	// Cash on delivery is processed unpaid.
	if o.Paid.IsZero() && (status == "processing" && o.Method != "cod" || status == "completed") {
		o.Paid = s.now()
	}
}

func (s *Woo) saved(o *WooOrder, topic string) {
	o.Modified = s.now()
	s.schedule(topic, o.ID)
}

// PayLink is the path and query that the thank-you page's snippet makes for an order.
func (s *Woo) PayLink(id int64) string {
	return fmt.Sprintf("/pay/woocommerce?order=%d&signature=%x", id, wooMAC(s.WebhookSecret, fmt.Appendf(nil, "pay:%d", id)))
}
