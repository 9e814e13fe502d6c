// Package casso speaks Casso's two kinds of webhook and its list of transactions.
// A transfer has one id on all three roads.
package casso

import (
	"bytes"
	"cmp"
	"crypto/sha512"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/service/wire"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	Gateway  = "casso"
	RoadV1   = "casso.v1"
	RoadV2   = "casso.v2"
	RoadList = "casso.list"
)

var (
	signatureHeader = regexp.MustCompile(`^t=(\d+)\s*,\s*v1=([[:xdigit:]]+)$`)
	errNotAuthentic = fault.Unauthorized("not_authentic", "the request has neither the right Secure-Token nor a valid X-Casso-Signature")
)

// Webhook receives Casso's calls. Either credential turns it on.
type Webhook struct {
	SecureToken string // v1
	HMACSecret  string // v2
}

// On reports whether a credential is set.
func (w Webhook) On() bool { return w != Webhook{} }

// Authenticate returns nil if Casso sent the request. A signature's age is not
// checked: Casso retries for a day, and a replay is only a repeat.
func (w Webhook) Authenticate(header http.Header, body []byte) error {
	if inbound.SameSecret(header.Get("Secure-Token"), w.SecureToken) {
		return nil
	}
	// A proxy may split the header at its comma.
	parts := signatureHeader.FindStringSubmatch(strings.Join(header.Values("X-Casso-Signature"), ","))
	if parts == nil || w.HMACSecret == "" {
		return errNotAuthentic
	}
	signed := func(message []byte) bool {
		return wire.Signed(sha512.New, w.HMACSecret, parts[2], []byte(parts[1]+"."), message)
	}
	if signed(body) {
		return nil
	}
	_, err := wire.ParseObject("the body", body)
	var sorted wire.Sorted
	if err == nil {
		sorted, err = wire.Sort(wire.TrimBOM(body))
	}
	if err != nil {
		return fault.Unauthorized("not_authentic", "the signature cannot be checked: %v", err)
	}
	// Casso's samples disagree on how text is escaped. Every spelling means the
	// same body and needs the secret, so accepting each admits no forgery.
	for _, dialect := range wire.Dialects {
		if signed(sorted.Encode(dialect)) {
			return nil
		}
	}
	return errNotAuthentic
}

// Parse reads an authentic body: a v1 batch, or one v2 transfer. It fails only
// if nothing in the body can be read.
func (Webhook) Parse(_ http.Header, body []byte) (bank.Batch, error) {
	object, err := wire.ParseObject("the body", body)
	if err != nil {
		return bank.Batch{}, err
	}
	var batch bank.Batch
	if data := object["data"]; bytes.HasPrefix(data, []byte("[")) {
		var items []json.RawMessage
		if err := json.Unmarshal(data, &items); err != nil {
			return bank.Batch{}, err
		}
		for _, item := range items {
			batch.Add(parseRecord(RoadV1, item))
		}
	} else {
		batch.Add(parseV2(data, body))
	}
	if len(batch.Transfers) == 0 && len(batch.Unreadable) > 0 {
		return bank.Batch{}, batch.Unreadable[0].Cause
	}
	return batch, nil
}

// parseRecord reads an item of a v1 batch or of the list, which differ only in
// their name for the account.
func parseRecord(road string, item json.RawMessage) (bank.Transfer, error) {
	object, err := wire.ParseObject("an item of data", item)
	f := wire.Fields{Object: object, Err: err}
	t := bank.Transfer{
		Gateway: Gateway, Road: road, Raw: item,
		ID:             f.Serial("id"),
		Account:        cmp.Or(f.Label("bank_sub_acc_id"), f.Label("subAccId"), f.Label("bankSubAccId")),
		VirtualAccount: f.Label("virtualAccount"),
		Reference:      f.Label("tid"),
		Memo:           f.Text("description"),
	}
	t.Amount, t.Direction = f.SignedAmount("amount")
	t.BookedAt, t.Precision = f.Time("when")
	t.Ping = isPing(t)
	return t, f.Err
}

func parseV2(data json.RawMessage, body []byte) (bank.Transfer, error) {
	object, err := wire.ParseObject("data", data)
	f := wire.Fields{Object: object, Err: err}
	t := bank.Transfer{
		Gateway: Gateway, Road: RoadV2, Raw: body,
		ID:             f.Serial("id"),
		Account:        f.Label("accountNumber"),
		VirtualAccount: f.Label("virtualAccountNumber"),
		Reference:      f.Label("reference"),
		Memo:           f.Text("description"),
	}
	t.Amount, t.Direction = f.SignedAmount("amount")
	t.BookedAt, t.Precision = f.Time("transactionDateTime")
	t.Ping = isPing(t)
	return t, f.Err
}

// isPing never goes by the memo alone, which a real payer can write.
func isPing(t bank.Transfer) bool {
	return t.ID == "0" || t.Reference == "MA_GIAO_DICH_THU_NGHIEM" ||
		t.Reference == "BANK_REF_ID" && t.Memo == "giao dich thu nghiem"
}
