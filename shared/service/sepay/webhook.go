// Package sepay speaks SePay's webhooks and its v2 list of transactions. The two
// give one transfer unrelated ids, so they are two roads.
package sepay

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/service/wire"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	Gateway     = "sepay"
	RoadWebhook = "sepay.webhook"
	RoadList    = "sepay.list"

	maxDrift = 5 * time.Minute
)

// Webhook receives SePay's calls. Either credential turns it on, and with both,
// either will do, so that a shop can move from one to the other without a gap.
type Webhook struct {
	APIKey     string
	HMACSecret string
}

// On reports whether a credential is set.
func (w Webhook) On() bool { return w != Webhook{} }

// Authenticate returns nil if SePay sent the request.
func (w Webhook) Authenticate(header http.Header, body []byte) error {
	scheme, key, _ := strings.Cut(header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Apikey") && inbound.SameSecret(strings.TrimSpace(key), w.APIKey) {
		return nil
	}
	timestamp := header.Get("X-Sepay-Timestamp")
	signature := strings.TrimPrefix(header.Get("X-Sepay-Signature"), "sha256=")
	if !wire.Signed(sha256.New, w.HMACSecret, signature, []byte(timestamp+"."), body) {
		return fault.Unauthorized("not_authentic", `the request has neither the right "Authorization: Apikey" nor a valid X-SePay-Signature`)
	}
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > maxDrift {
		return fault.Unauthorized("stale_signature", "X-SePay-Timestamp must be Unix seconds within 5 minutes of now")
	}
	return nil
}

// Parse reads the one transfer in an authentic body. SePay's own "code" is not
// used: it is cut from the memo with no regard for the ends of words.
func (Webhook) Parse(header http.Header, body []byte) (bank.Batch, error) {
	object, err := decode(header.Get("Content-Type"), body)
	if err != nil {
		return bank.Batch{}, err
	}
	f := wire.Fields{Object: object}
	t := bank.Transfer{
		Gateway: Gateway, Road: RoadWebhook, Raw: body,
		ID:             f.Serial("id"),
		Amount:         f.Amount("transferAmount"),
		Direction:      f.Direction("transferType"),
		Account:        f.Label("accountNumber"),
		VirtualAccount: f.Label("subAccount"),
		Reference:      f.Label("referenceCode"),
		Memo:           f.Text("content"),
	}
	t.BookedAt, t.Precision = f.Time("transactionDate")
	if t.Memo == "" {
		if description := f.Text("description"); description != "0" {
			t.Memo = strings.TrimSpace(strings.TrimPrefix(description, "BankAPINotify"))
		}
	}
	t.Ping, t.Simulated = t.ID == "0", simulated.MatchString(t.Reference)
	if f.Err != nil {
		return bank.Batch{}, f.Err
	}
	return bank.Batch{Transfers: []bank.Transfer{t}}, nil
}

// simulated is the bank reference of a transfer from SePay's test mode, which nothing else marks.
var simulated = regexp.MustCompile(`(?i)^SB[0-9A-F]{12}$`)

// decode reads whichever of its three content types the dashboard is set to.
func decode(contentType string, body []byte) (wire.Object, error) {
	body = wire.TrimBOM(body)
	// curl calls every body a form unless told otherwise.
	if bytes.HasPrefix(body, []byte("{")) {
		return wire.ParseObject("the body", body)
	}
	var form url.Values
	var err error
	switch mediaType, parameters, _ := mime.ParseMediaType(contentType); mediaType {
	case "application/x-www-form-urlencoded":
		form, err = url.ParseQuery(string(body))
	case "multipart/form-data":
		form, err = readMultipart(body, parameters["boundary"])
	default:
		return wire.ParseObject("the body", body)
	}
	if err != nil {
		return nil, fault.Invalid("malformed_form", "the body is not a valid form: %.200v", err)
	}
	object := make(wire.Object, len(form))
	for name := range form {
		object[name], _ = json.Marshal(form.Get(name)) // a string always encodes
	}
	return object, nil
}

func readMultipart(body []byte, boundary string) (url.Values, error) {
	// With room for the whole body in memory, nothing is written to disk.
	form, err := multipart.NewReader(bytes.NewReader(body), boundary).ReadForm(int64(len(body)))
	if err != nil {
		return nil, err
	}
	return form.Value, nil
}
