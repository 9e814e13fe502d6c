package api

import (
	"net/http"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/inbound"
)

func (h ruleRoutes) listRuns(w http.ResponseWriter, r *http.Request) error {
	q := readQuery(r)
	filter := run.Filter{
		Rule: q.text("rule"), Status: run.Status(q.word("status")), OrderCode: q.text("order_code"), Before: q.number("cursor"), Limit: q.limit(),
	}
	if err := q.done(); err != nil {
		return err
	}
	runs, next, err := h.rules.List(r.Context(), filter)
	return reply(w, struct {
		Runs []run.Run `json:"runs"`
		Next *string   `json:"next"`
	}{runs, cursor(next)}, err)
}

func (h ruleRoutes) runByHand(w http.ResponseWriter, r *http.Request) error {
	request, err := inbound.Decode[run.Request](w, r)
	if err != nil {
		return err
	}
	stored, err := h.rules.Rule(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	id, created, err := h.rules.ByHand(r.Context(), byAPI, stored.Name, request)
	if err != nil {
		return err
	}
	started, err := h.rules.Get(r.Context(), id)
	return replyCreated(w, started, created, err)
}

func (h ruleRoutes) getRun(w http.ResponseWriter, r *http.Request) error {
	return h.actOnRun(w, r, func(int64) error { return nil })
}

func (h ruleRoutes) retry(w http.ResponseWriter, r *http.Request) error {
	retry, err := inbound.DecodeOptional[run.Retry](w, r)
	if err != nil {
		return err
	}
	return h.actOnRun(w, r, func(id int64) error { return h.rules.Retry(r.Context(), byAPI, id, retry) })
}

func (h ruleRoutes) dismiss(w http.ResponseWriter, r *http.Request) error {
	if err := inbound.NoFields(w, r); err != nil {
		return err
	}
	return h.actOnRun(w, r, func(id int64) error { return h.rules.Dismiss(r.Context(), byAPI, id) })
}

// actOnRun answers with the run as the act leaves it.
func (h ruleRoutes) actOnRun(w http.ResponseWriter, r *http.Request, act func(id int64) error) error {
	id, err := pathID(r)
	if err != nil {
		return err
	}
	if err := act(id); err != nil {
		return err
	}
	found, err := h.rules.Get(r.Context(), id)
	return reply(w, found, err)
}
