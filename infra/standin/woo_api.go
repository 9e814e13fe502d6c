package standin

import (
	"cmp"
	"encoding/json"
	"html"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const wooTime = "2006-01-02T15:04:05"

// LoseReply makes the shop do the next request of this method, and then hang up without answering.
func (s *Woo) LoseReply(method string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lostFor = append(s.lostFor, method)
}

// AfterNextRequest calls act once the next request has been worked, before its reply leaves.
func (s *Woo) AfterNextRequest(act func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterNext = act
}

type wooReply struct {
	status int
	body   any
	ping   *WooWebhook
}

func wooError(status int, code, message string) wooReply {
	return wooReply{status: status, body: gatewayObject{"code": code, "message": message, "data": gatewayObject{"status": status}}}
}

func (s *Woo) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || s.strike(w, r, func(m Mishap) { http.Error(w, m.Body, m.Status) }) {
		return
	}
	s.mu.Lock()
	if r.Method == s.host.Refuses {
		s.mu.Unlock()
		http.Error(w, "<!DOCTYPE html><title>403 Forbidden</title>", http.StatusForbidden)
		return
	}
	route, isAPI := s.route(r)
	reply := s.answer(r, route, body, w.Header())
	lost := slices.Index(s.lostFor, r.Method)
	if lost >= 0 {
		s.lostFor = slices.Delete(s.lostFor, lost, lost+1)
	}
	prefix, act := s.host.Prefix, s.afterNext
	s.afterNext = nil
	w.Header().Set("Date", s.now().Format(http.TimeFormat))
	s.mu.Unlock()

	if act != nil {
		act()
	}
	if reply.ping != nil {
		s.ping(r.Context(), reply.ping)
	}
	switch {
	case lost >= 0:
		panic(http.ErrAbortHandler)
	case !isAPI:
		http.Error(w, "<!DOCTYPE html><title>Not Found</title>", http.StatusNotFound)
	default:
		w.Header().Set("Content-Type", "application/json; charset=UTF-8")
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, prefix)
		_ = json.NewEncoder(w).Encode(reply.body)
	}
}

func (s *Woo) route(r *http.Request) (route string, isAPI bool) {
	if route, ok := strings.CutPrefix(r.URL.Query().Get("rest_route"), "/wc/v3/"); ok {
		return route, true
	}
	if route, ok := strings.CutPrefix(r.URL.Path, "/wp-json/wc/v3/"); ok && !s.host.PlainPermalinks {
		return route, true
	}
	return "", false
}

func (s *Woo) answer(r *http.Request, route string, body []byte, header http.Header) wooReply {
	key, secret, _ := r.BasicAuth()
	if key == "" || s.host.DropsAuthorization {
		key, secret = r.URL.Query().Get("consumer_key"), r.URL.Query().Get("consumer_secret")
	}
	switch {
	case key != s.Key || !strings.Contains(r.URL.Path, "wp-json/wc/"):
		return wooError(http.StatusUnauthorized, "woocommerce_rest_cannot_view", "Sorry, you cannot list resources.")
	case secret != s.Secret:
		return wooError(http.StatusUnauthorized, "woocommerce_rest_authentication_error", "Consumer secret is invalid.")
	case s.host.ReadOnlyKey && r.Method != http.MethodGet:
		return wooError(http.StatusUnauthorized, "woocommerce_rest_authentication_error", "The API key provided does not have write permissions.")
	}

	parts := append(strings.Split(route, "/"), "", "")
	id, _ := strconv.ParseInt(parts[1], 10, 64)
	reading, order := r.Method == http.MethodGet, s.orders[id]
	switch {
	case parts[0] == "webhooks" && reading:
		return wooReply{status: http.StatusOK, body: wooPage(r, header, s.listWebhooks())}
	case parts[0] == "webhooks":
		return s.saveWebhook(id, body)
	case parts[0] != "orders":
		return wooError(http.StatusNotFound, "rest_no_route", "No route was found matching the URL and request method.")
	case id == 0:
		return s.listOrders(r, header)
	case order == nil && parts[2] == "" && !reading:
		return wooError(http.StatusBadRequest, "woocommerce_rest_shop_order_invalid_id", "ID is invalid.")
	case order == nil:
		return wooError(http.StatusNotFound, "woocommerce_rest_shop_order_invalid_id", "Invalid ID.")
	case parts[2] == "notes":
		return order.serveNotes(reading, body)
	case !reading:
		s.update(order, body)
	}
	return wooReply{status: http.StatusOK, body: order.object(r.URL.Query().Get("_fields"))}
}

// update saves the status first, with no regard for the one before; set_paid
// then acts only on an order that needs payment, which one on hold does not.
func (s *Woo) update(o *WooOrder, body []byte) {
	var change struct {
		Status        string `json:"status"`
		SetPaid       bool   `json:"set_paid"`
		TransactionID string `json:"transaction_id"`
	}
	_ = json.Unmarshal(body, &change) // an empty change is still an update
	s.setStatus(o, cmp.Or(change.Status, o.Status))
	switch {
	case !change.SetPaid || !o.needsPayment():
	case o.Downloads:
		s.setStatus(o, "completed")
	default:
		s.setStatus(o, "processing")
	}
	o.TransactionID = cmp.Or(change.TransactionID, o.TransactionID)
	o.Updates++
	s.saved(o, "order.updated")
}

// serveNotes neither stamps the order nor schedules a webhook.
func (o *WooOrder) serveNotes(reading bool, body []byte) wooReply {
	if !reading {
		var note struct{ Note string }
		if json.Unmarshal(body, &note) != nil || note.Note == "" {
			return wooError(http.StatusBadRequest, "rest_missing_callback_param", "Missing parameter(s): note")
		}
		o.Notes = append(o.Notes, note.Note)
		return wooReply{status: http.StatusCreated, body: gatewayObject{"id": len(o.Notes), "note": note.Note}}
	}
	notes := []gatewayObject{}
	for i, note := range slices.Backward(o.Notes) {
		notes = append(notes, gatewayObject{"id": i + 1, "note": note, "customer_note": false})
	}
	return wooReply{status: http.StatusOK, body: notes}
}

func (s *Woo) listOrders(r *http.Request, header http.Header) wooReply {
	query := r.URL.Query()
	bound, zoned := strings.CutSuffix(query.Get("modified_after"), "Z")
	after, _ := time.Parse(wooTime, bound)
	switch gmt := query.Get("dates_are_gmt") == "true"; {
	case gmt && zoned:
		after = after.Add(7 * time.Hour)
	case !gmt && !zoned:
		after = after.Add(-7 * time.Hour)
	}
	status, include := cmp.Or(query.Get("status"), "any"), query.Get("include")
	var listed []*WooOrder
	for id, o := range s.orders {
		hasStatus := o.Status == status || status == "any" && o.Status != "trash" && o.Status != "checkout-draft"
		included := include == "" || slices.Contains(strings.Split(include, ","), strconv.FormatInt(id, 10))
		if hasStatus && included && o.Modified.After(after) {
			listed = append(listed, o)
		}
	}
	slices.SortFunc(listed, func(a, b *WooOrder) int {
		if query.Get("orderby") == "modified" {
			return cmp.Or(a.Modified.Compare(b.Modified), cmp.Compare(a.ID, b.ID))
		}
		return cmp.Compare(a.ID, b.ID)
	})
	if query.Get("order") != "asc" {
		slices.Reverse(listed)
	}
	rows := []gatewayObject{}
	for _, o := range wooPage(r, header, listed) {
		rows = append(rows, o.object(query.Get("_fields")))
	}
	return wooReply{status: http.StatusOK, body: rows}
}

func wooPage[Row any](r *http.Request, header http.Header, rows []Row) []Row {
	page, size := queryCount(r, "page", 1), min(queryCount(r, "per_page", 10), 100)
	header.Set("X-WP-Total", strconv.Itoa(len(rows)))
	header.Set("X-WP-TotalPages", strconv.Itoa((len(rows)+size-1)/size))
	return rows[min((page-1)*size, len(rows)):min(page*size, len(rows))]
}

func (o *WooOrder) needsPayment() bool {
	return (o.Status == "pending" || o.Status == "failed") && o.Total != "0"
}

// object is the order's JSON: all of it, or only a list of fields.
func (o *WooOrder) object(fields string) gatewayObject {
	object := gatewayObject{
		"id": o.ID, "number": strconv.FormatInt(o.ID, 10), "order_key": o.Key, "status": o.Status,
		"currency": o.Currency, "total": o.Total, "payment_method": o.Method, "payment_method_title": "Pay by " + o.Method, "transaction_id": o.TransactionID,
		"needs_payment": o.needsPayment(), "needs_processing": !o.Downloads,
		"billing":    gatewayObject{"first_name": o.FirstName, "last_name": o.LastName, "phone": o.Phone, "email": o.Email},
		"line_items": []gatewayObject{{"name": html.EscapeString(o.Item), "quantity": 1}},
	}
	for name, at := range map[string]time.Time{"date_created": o.Created, "date_modified": o.Modified, "date_paid": o.Paid} {
		object[name], object[name+"_gmt"] = nil, nil
		if !at.IsZero() {
			object[name], object[name+"_gmt"] = at.In(bankZone).Format(wooTime), at.UTC().Format(wooTime)
		}
	}
	if fields != "" {
		wanted := strings.Split(fields, ",")
		maps.DeleteFunc(object, func(name string, _ any) bool { return !slices.Contains(wanted, name) })
	}
	return object
}
