package api

import (
	"encoding/json"
	"net/http"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func (a *API) taskRoutes() {
	a.shop("POST /v1/tasks", a.submitTask)
	a.shop("GET /v1/tasks/{id}", a.getTask)
	a.shop("POST /v1/tasks/{id}/cancel", a.cancelTask)
	a.shop("POST /v1/wake", a.wakeDrainer)
}

func (a *API) submitTask(w http.ResponseWriter, r *http.Request) error {
	request, err := inbound.Decode[struct {
		Kind    string          `json:"kind"`
		Payload json.RawMessage `json:"payload"`
		Key     string          `json:"idempotency_key"`
		RunAt   string          `json:"run_at"`
	}](w, r)
	if err != nil {
		return err
	}
	if setting, off := a.KindsOff[request.Kind]; off {
		return fault.Invalid("kind_off", "%s is off because %s is not set", request.Kind, setting)
	}
	task := queue.Submission{Kind: request.Kind, Payload: request.Payload, Key: request.Key}
	if request.RunAt != "" {
		if task.RunAt, _, err = bank.ParseTime(request.RunAt); err != nil {
			return fault.Invalid("invalid_run_at", "run_at must be a time such as 2027-03-05T09:15:00+07:00")
		}
	}
	receipt, err := queue.Submit(r.Context(), a.DB, task)
	// For a later run_at too, which the drainer must schedule, and for a repeat, whose first wake may have been lost.
	if err == nil && receipt.Status == "pending" {
		a.Wake(r.Context())
	}
	return replyCreated(w, receipt, receipt.Created, err)
}

func (a *API) getTask(w http.ResponseWriter, r *http.Request) error {
	id, err := pathID(r)
	if err != nil {
		return err
	}
	return a.replyTask(w, r, id)
}

func (a *API) cancelTask(w http.ResponseWriter, r *http.Request) error {
	id, err := pathID(r)
	if err != nil {
		return err
	}
	if err := inbound.NoFields(w, r); err != nil {
		return err
	}
	if err := run.CancelTask(r.Context(), a.DB, id); err != nil {
		return err
	}
	return a.replyTask(w, r, id)
}

func (a *API) replyTask(w http.ResponseWriter, r *http.Request, id int64) error {
	task, err := queue.Get(r.Context(), a.DB, id)
	task.RunAt, task.CreatedAt = task.RunAt.In(bank.Vietnam), task.CreatedAt.In(bank.Vietnam)
	for i, failure := range task.Errors {
		task.Errors[i].At = failure.At.In(bank.Vietnam)
	}
	return reply(w, task, err)
}

// wakeDrainer takes any body, because a database webhook sends the changed row.
func (a *API) wakeDrainer(w http.ResponseWriter, r *http.Request) error {
	if _, err := inbound.Body(w, r); err != nil {
		return err
	}
	a.Wake(r.Context())
	inbound.JSON(w, http.StatusAccepted, struct {
		Status string `json:"status"`
	}{"accepted"})
	return nil
}
