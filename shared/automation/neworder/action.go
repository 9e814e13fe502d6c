// Package neworder is the action create_order. It reads values as an import does,
// and one that it cannot read fails the run, for a person to correct. A reference makes one order.
package neworder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

var (
	known = cause.New("reference_known", "đã có đơn mang mã này của shop, nên không tạo thêm", "an order has this reference already, so none was made")
	taken = cause.New("reference_of_another", "mã này của shop đã là của một đơn có số tiền hoặc khách khác; nếu đây là đơn mới, hãy đổi “Mã của shop” rồi thử lại",
		"an order of another amount or customer has this reference; if this is a new order, give it another reference, then retry")
	free      = cause.New("nothing_to_bill", "số tiền là 0 hoặc miễn phí, nên không tạo đơn", "the amount is 0 or free, so no order was made")
	onlyATest = cause.New("test_makes_no_order", "lần gửi thử không tạo đơn", "a test makes no order")
)

// Action is the action.Kind.
type Action struct {
	action.Defaults
	Books    *ledger.Ledger
	Language i18n.Language
}

func (Action) Name() string { return "create_order" }

func (a Action) Traits() action.Traits {
	return action.Traits{Title: a.Language.Say("Tạo đơn", "Make an order"), Audience: action.Program, Batch: 50, Workers: 1, MayLoop: true, NoTest: true}
}

// followAnOrder are the events that a new order has without anybody paying, by itself or through another rule.
var followAnOrder = []string{ledger.OrderCreated, ledger.OrderUpdated, ledger.OrderDue, "order." + string(ledger.OrderPending), "order." + string(ledger.OrderCancelled)}

func (Action) Check(c *rule.Checker) {
	c.Takes("amount", "deposit", "title", "customer", "due_at", "reference", "code", "account", "return_url", "metadata")
	for _, event := range followAnOrder {
		c.Require(!c.When().Has(event), "", "cannot follow %s, which the new order would have too, without end", event)
	}
	c.Require(c.Trimmed("amount") != "", "amount", "is missing")
	for _, group := range []string{"customer", "metadata"} {
		if !c.Fields.Get(group).IsZero() {
			c.FlatObject(group, "names")
		}
	}
	for _, entry := range c.Fields.Get("customer").Fields() {
		c.Require(slices.Contains([]string{"name", "phone", "email"}, entry.Name), "customer", "unknown field %.40q; the fields are name, phone, email", entry.Name)
	}
	for _, field := range fields {
		if !strings.Contains(field.name, ".") {
			c.Trimmed(field.name)
			c.Template(field.name)
		}
		err := field.checkWritten(c.Fields)
		c.Require(err == nil, field.name, "%v", err)
	}
}

// inOrder leaves the line breaks to the ledger, which keeps them only in metadata.
var inOrder = rule.Medium{TimeLayout: time.RFC3339, Flat: true}

// inAddress keeps a customer's text from adding a parameter. A value at the very start is the address itself.
var inAddress = rule.Medium{TimeLayout: time.RFC3339, Flat: true, Escape: func(before, value string) string {
	if before == "" {
		return value
	}
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}}

// Fill leaves the values as they came if one cannot be read, so that a person sees them.
func (Action) Fill(f *rule.Filler) {
	f.SkipIf(f.Data.Test != nil, onlyATest)
	for _, field := range f.Fields.Fields() {
		if field.Name == "return_url" {
			f.Tree(field.Name, inAddress)
		} else {
			f.Tree(field.Name, inOrder)
		}
	}
	for name, text := range f.Data.Corrections {
		f.Fields = with(f.Fields, name, rule.Text(text))
	}
	if f.SkipIf(importer.IsFree(plain.Line(f.Text("amount"))), free); f.Stopped() {
		return
	}
	read, err := readAll(f.Fields, f.Data.Event.Timestamp)
	if f.Err = err; err == nil {
		f.Fields = read
	}
	if strings.TrimSpace(f.Text("reference")) == "" && err == nil {
		f.Set("reference", rule.Text(f.Data.Event.ID))
	}
}

func (a Action) Describe(order rule.Action) (outline action.Outline) {
	for _, field := range slices.Concat(fields, metadataOf(order.Fields)) {
		value := at(order.Fields, field.name)
		if value.IsZero() {
			continue
		}
		label := a.Language.Say(field.vietnamese, field.english)
		if value.String() != "" {
			outline.Values = append(outline.Values, rule.Field{Name: label, Value: shown(field, value, a.Language)})
		}
		if !field.fixed {
			outline.Inputs = append(outline.Inputs, field.input(label, value))
		}
	}
	return outline
}

func (Action) Lane(rule.Action) string { return "rule.create_order" }

// requestOf takes an action that has been filled in, whose fields are the API's.
func requestOf(order rule.Action) (request ledger.NewOrder, err error) {
	err = json.Unmarshal(order.Fields.JSON(), &request)
	return request, err
}

func (a Action) Fit(_ context.Context, step *rule.Step) error {
	request, err := requestOf(step.Action)
	if err == nil {
		err = a.Books.CheckOrder(request)
	}
	return explain(err)
}

func (a Action) Send(ctx context.Context, batch *action.Batch) {
	batch.Reserve(ctx)
	byRule := map[string][]*action.Job{}
	for _, job := range batch.Open() {
		byRule[job.Rule] = append(byRule[job.Rule], job)
	}
	for name, jobs := range byRule {
		if ctx.Err() == nil {
			a.create(ctx, ledger.Actor{Via: "rule", Person: name}, jobs)
		}
	}
}

func (a Action) create(ctx context.Context, by ledger.Actor, jobs []*action.Job) {
	var readable []*action.Job
	var requests []ledger.NewOrder
	for _, job := range jobs {
		if request, err := requestOf(job.Action); err != nil {
			job.End(queue.Fail(rule.Broken.With(err)))
		} else {
			readable, requests = append(readable, job), append(requests, request)
		}
	}
	for i, result := range a.Books.CreateOrders(ctx, by, requests...) {
		readable[i].End(a.outcome(ctx, readable[i], requests[i], result))
	}
}

func (a Action) outcome(ctx context.Context, job *action.Job, request ledger.NewOrder, result ledger.CreatedOrder) queue.Outcome {
	order, created, err := result.Order, result.Created, result.Err
	// An earlier attempt with other values may have made the order itself.
	if unchanged := job.Earlier.IsZero() || job.Earlier.Equal(job.Action); unchanged {
		if fault.Code(err) == "reference_taken" {
			return queue.Fail(taken.With(err))
		}
		if ours, theirs := request.Customer.Phone, order.Customer.Phone; err == nil && !created && ours != "" && theirs != "" && ours != theirs {
			return queue.Fail(taken.With(fmt.Errorf("order %s has another phone", order.Code)))
		}
	} else if fault.Code(err) == "reference_taken" {
		var found []ledger.Order
		if found, err = a.Books.OrdersByReference(ctx, plain.Line(request.Reference)); len(found) > 0 {
			order = found[0]
		}
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Kind != fault.KindUnavailable {
		return queue.Fail(explain(err))
	}
	job.Made, job.MayHaveArrived = order.Code, created || err != nil
	switch {
	case err != nil:
		return queue.Retry(err)
	case created, !job.Earlier.IsZero():
		return queue.Done()
	}
	return queue.Drop(known)
}
