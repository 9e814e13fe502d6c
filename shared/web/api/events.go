package api

import (
	"net/http"
	"strconv"

	"github.com/tingting/tingting/shared/automation/dispatch"
	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

func (a *API) eventRoutes() {
	a.shop("GET /v1/events", a.listEvents)
	a.shop("POST /v1/events", a.emitEvent)
	a.shop("POST /v1/events/{id}/resend", a.resendEvent)
}

func (a *API) listEvents(w http.ResponseWriter, r *http.Request) error {
	q := readQuery(r)
	filter := ledger.EventFilter{Types: q.list("type"), Limit: q.limit()}
	if after := q.text("after"); after != "" {
		var err error
		if filter.After, err = strconv.ParseInt(after, 10, 64); err != nil || filter.After < 0 {
			q.refuse("after", "must be the next of an earlier page")
		}
	}
	if err := q.done(); err != nil {
		return err
	}
	events, next, err := a.Ledger.Events(r.Context(), filter)
	return reply(w, struct {
		Events []ledger.Event `json:"events"`
		Next   string         `json:"next"`
	}{events, strconv.FormatInt(next, 10)}, err)
}

func (a *API) emitEvent(w http.ResponseWriter, r *http.Request) error {
	custom, err := inbound.Decode[ledger.CustomEvent](w, r)
	if err != nil {
		return err
	}
	event, created, err := a.Ledger.Emit(r.Context(), custom)
	return replyCreated(w, event, created, err)
}

func (a *API) resendEvent(w http.ResponseWriter, r *http.Request) error {
	if err := inbound.NoFields(w, r); err != nil {
		return err
	}
	if setting, off := a.KindsOff[endpoint.KindSend]; off {
		return fault.Invalid("kind_off", "events are not forwarded because %s is not set", setting)
	}
	event, err := a.Ledger.Event(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	if err := queue.Add(r.Context(), a.DB, dispatch.Forward(event)); err != nil {
		return err
	}
	a.Wake(r.Context())
	return reply(w, event, nil)
}
