package console

import (
	"context"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// settlement is an act on a transaction, which stood as before when the form came. It returns how it stands now.
type settlement func(v *visit, target ledger.Target, before ledger.Transaction) (ledger.Transaction, error)

var errSettledMeanwhile = fault.Conflict("settled_meanwhile", "the transaction has changed since the page was drawn")

// settle runs an act and returns to the page that it came from. A refusal is shown on the transaction's own page.
func (c *Console) settle(act settlement) route {
	return func(v *visit) error {
		before, err := c.pathTransaction(v)
		if err != nil {
			return err
		}
		after, err := act(v, ledger.Target{ID: before.ID, Version: v.seen("version")}, before)
		if err != nil {
			v.moveTo(transactionPath(before.ID))
			return v.again(explainMove(err, before), c.transactionPage)
		}
		return c.confirmPlace(v, v.back(transactionPath(before.ID)), before, after)
	}
}

// explainMove says what to do when a payment cannot leave an order that has refunded it, or a refund comes before its payment.
func explainMove(err error, t ledger.Transaction) error {
	switch {
	case fault.Code(err) != "refund_exceeds_paid":
		return err
	case t.Direction == bank.In:
		return fault.Conflict("refund_first", "%v", err)
	}
	return fault.Conflict("payment_first", "%v", err)
}

// confirmPlace says where the money now is, and offers to put it back.
func (c *Console) confirmPlace(v *visit, to string, before, after ledger.Transaction) (err error) {
	done := describePlace(after)
	if v.posted.Has("customer") {
		if done, err = c.describeForCustomer(v.ctx, after, v.posted.Get("customer")); err != nil {
			return err
		}
	}
	if ownPage(to).Path != transactionPath(after.ID) {
		done.Link = link{"review.look_again", transactionPath(after.ID)}
	}
	acted := before.Version == v.seen("version") && after.Version != before.Version
	done.Undone = path.Base(v.r.URL.Path) == "undo"
	if count := v.posted.Get("count"); done.Undone && count != "" {
		done = confirmation{Act: "unlabelled_many", Args: []string{count}, Undone: true}
	}
	if acted && before.Status != ledger.Pending && !done.Undone {
		done.Undo = undoOf(after)
	}
	caveatOf := c.caveatOfGain
	if after.Direction == bank.Out {
		caveatOf = c.caveatOfRefund
	}
	if done.Caveat, err = caveatOf(v.ctx, before, after); err != nil {
		return err
	}
	return v.confirm(to, done)
}

// caveatOfGain is the caveat of the first order that has gained money which it does not ask for.
func (c *Console) caveatOfGain(ctx context.Context, before, after ledger.Transaction) (string, error) {
	var gained []string
	for _, share := range after.Allocations {
		if share.Pays() > before.AllocationOf(share.OrderCode).Pays() {
			gained = append(gained, share.OrderCode)
		}
	}
	orders, err := c.ordersInTurn(ctx, gained)
	for _, order := range orders {
		if caveat, err := c.caveatOf(order); caveat != "" || err != nil {
			return caveat, err
		}
	}
	return "", err
}

// undoOf is the form that reverses the act which left a transaction as it is.
func undoOf(t ledger.Transaction) undo {
	return undo{transactionPath(t.ID) + "/undo", url.Values{"version": {strconv.Itoa(t.Version)}}}
}

func describePlace(t ledger.Transaction) confirmation {
	amount := bank.Format(t.Amount)
	var codes []string
	for _, allocation := range t.Allocations {
		codes = append(codes, allocation.OrderCode)
	}
	orders := strings.Join(codes, ", ")
	switch {
	case t.Status == ledger.Ignored:
		return confirmation{Act: "ignored", Args: []string{amount}}
	case t.Fees() > 0 && t.Unallocated == 0:
		return confirmation{Act: "split_fees", Args: []string{amount, strconv.Itoa(len(codes)), bank.Format(t.Fees())}}
	case t.Label != "":
		return confirmation{Act: string(t.Label), Args: []string{bank.Format(t.Unallocated)}}
	case t.CustomerCode != "" && t.Unallocated > 0 && t.Direction == bank.Out:
		return confirmation{Act: "credit_refunded", Args: []string{bank.Format(t.Unallocated), t.CustomerCode}}
	case t.CustomerCode != "" && len(codes) == 0:
		return confirmation{Act: "credit", Args: []string{amount, t.CustomerCode}}
	case t.CustomerCode != "" && t.Unallocated > 0:
		return confirmation{Act: "split_credit", Args: []string{bank.Format(t.Amount - t.Unallocated), orders, bank.Format(t.Unallocated)}}
	case len(codes) == 0 && !t.Waits() && t.Direction == bank.Out:
		return confirmation{Act: "unassigned_debit", Args: []string{amount}}
	case len(codes) == 0:
		return confirmation{Act: "unassigned", Args: []string{amount}}
	case t.Unallocated > 0:
		return confirmation{Act: "split_rest", Args: []string{bank.Format(t.Amount - t.Unallocated), orders, bank.Format(t.Unallocated)}}
	case t.Direction == bank.Out:
		return confirmation{Act: "refunded", Args: []string{amount, orders}}
	case len(codes) > 1:
		return confirmation{Act: "split", Args: []string{amount, orders}}
	}
	return confirmation{Act: "assigned", Args: []string{amount, orders}}
}

// assign gives an order the whole transaction or, if the form has a share, that much of it, while other orders keep theirs.
func (c *Console) assign(v *visit, target ledger.Target, t ledger.Transaction) (ledger.Transaction, error) {
	code := v.posted.Get("order")
	if !v.posted.Has("share") {
		return c.Ledger.AssignAs(v.ctx, v.actor(), target, code, v.seen("order_version"), v.stillOwed())
	}
	amount := v.postedInt("share") // the ledger refuses zero
	hasIt := amount > 0 && t.ShareOf(code) == amount
	if hasIt && v.stillOwed() == nil {
		return t, nil // the form came twice
	}
	if !hasIt && t.Version != target.Version {
		return t, errSettledMeanwhile
	}
	var shares []ledger.Share
	for _, other := range t.Allocations {
		if other.OrderCode != code {
			shares = append(shares, ledger.Share{OrderCode: other.OrderCode, Amount: other.Amount, Fee: other.Fee})
		}
	}
	shares = append(shares, ledger.Share{OrderCode: code, Amount: amount, Fee: t.AllocationOf(code).Fee, StillOwed: v.stillOwed(), OrderVersion: v.seen("order_version")})
	return c.Ledger.Split(v.ctx, v.actor(), target, shares)
}

func (c *Console) unassign(v *visit, target ledger.Target, _ ledger.Transaction) (ledger.Transaction, error) {
	return c.Ledger.Unassign(v.ctx, v.actor(), target)
}

func (c *Console) ignore(v *visit, target ledger.Target, _ ledger.Transaction) (ledger.Transaction, error) {
	return c.Ledger.Ignore(v.ctx, v.actor(), target)
}

func (c *Console) label(v *visit, target ledger.Target, _ ledger.Transaction) (ledger.Transaction, error) {
	return c.Ledger.SetLabel(v.ctx, v.actor(), target, ledger.Label(v.posted.Get("label")))
}

func (c *Console) pair(v *visit, target ledger.Target, _ ledger.Transaction) (ledger.Transaction, error) {
	return c.Ledger.Pair(v.ctx, v.actor(), target, v.postedInt("entry"))
}

func (c *Console) undo(v *visit, target ledger.Target, _ ledger.Transaction) (ledger.Transaction, error) {
	return c.Ledger.Undo(v.ctx, v.actor(), target)
}
