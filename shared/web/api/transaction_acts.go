package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/ledger"
)

// seen is the version of the order or transaction that the caller acts on. It is optional.
type seen struct {
	Version int `json:"version"`
}

// readAct reads the id in the path and the body of an act on a transaction.
func readAct[Body any](w http.ResponseWriter, r *http.Request) (id int64, body Body, err error) {
	if id, err = pathID(r); err != nil {
		return id, body, err
	}
	body, err = inbound.Decode[Body](w, r)
	return id, body, err
}

func (a *API) assignTransaction(w http.ResponseWriter, r *http.Request) error {
	id, to, err := readAct[struct {
		seen
		OrderCode    string         `json:"order_code"`
		Allocations  []ledger.Share `json:"allocations"`
		CustomerCode string         `json:"customer_code"`
		OnlyRest     bool           `json:"only_rest"`
		StillOwed    *bool          `json:"still_owed"`
	}](w, r)
	if err != nil {
		return err
	}
	target := ledger.Target{ID: id, Version: to.Version}
	var t ledger.Transaction
	switch {
	case to.OrderCode != "" && to.Allocations != nil, to.CustomerCode != "" && (to.OrderCode != "" || to.Allocations != nil):
		err = fault.Invalid("invalid_allocations", "give only one of order_code, allocations and customer_code")
	case to.OnlyRest && to.CustomerCode == "":
		err = fault.Invalid("invalid_only_rest", "only_rest goes with customer_code")
	case to.CustomerCode != "" && to.StillOwed != nil:
		err = fault.Invalid("invalid_still_owed", "still_owed is for a refund on an order")
	case to.OnlyRest:
		t, err = a.Ledger.MoveCredit(r.Context(), ledger.ByAPI, target, to.CustomerCode)
	case to.CustomerCode != "":
		t, err = a.Ledger.AssignToCustomer(r.Context(), ledger.ByAPI, target, to.CustomerCode)
	case to.Allocations != nil:
		for i, share := range to.Allocations {
			to.Allocations[i].StillOwed = cmp.Or(share.StillOwed, to.StillOwed)
		}
		t, err = a.Ledger.Split(r.Context(), ledger.ByAPI, target, to.Allocations)
	default:
		t, err = a.Ledger.AssignAs(r.Context(), ledger.ByAPI, target, to.OrderCode, 0, to.StillOwed)
	}
	return reply(w, t, err)
}

// plainAct is the route of an act that needs no body.
func (a *API) plainAct(act func(context.Context, ledger.Actor, ledger.Target) (ledger.Transaction, error)) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		id, err := pathID(r)
		if err != nil {
			return err
		}
		body, err := inbound.DecodeOptional[seen](w, r)
		if err != nil {
			return err
		}
		t, err := act(r.Context(), ledger.ByAPI, ledger.Target{ID: id, Version: body.Version})
		return reply(w, t, err)
	}
}

func (a *API) labelTransaction(w http.ResponseWriter, r *http.Request) error {
	id, body, err := readAct[struct {
		seen
		Label ledger.Label `json:"label"`
	}](w, r)
	if err != nil {
		return err
	}
	t, err := a.Ledger.SetLabel(r.Context(), ledger.ByAPI, ledger.Target{ID: id, Version: body.Version}, body.Label)
	return reply(w, t, err)
}

func (a *API) labelMany(w http.ResponseWriter, r *http.Request) error {
	body, err := inbound.Decode[struct {
		Transactions []ledger.Target `json:"transactions"`
		Label        ledger.Label    `json:"label"`
	}](w, r)
	if err != nil {
		return err
	}
	changed, err := a.Ledger.LabelMany(r.Context(), ledger.ByAPI, body.Transactions, body.Label)
	return reply(w, struct {
		Transactions []ledger.Transaction `json:"transactions"`
	}{changed}, err)
}

func (a *API) pairTransaction(w http.ResponseWriter, r *http.Request) error {
	id, body, err := readAct[struct {
		seen
		EntryID int64 `json:"entry_id"`
	}](w, r)
	if err != nil {
		return err
	}
	if body.EntryID < 1 {
		return fault.Invalid("invalid_entry_id", "entry_id is missing: give the id of the refund entry, which is the debit's related_id")
	}
	t, err := a.Ledger.Pair(r.Context(), ledger.ByAPI, ledger.Target{ID: id, Version: body.Version}, body.EntryID)
	return reply(w, t, err)
}
