package woocommerce

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/service/woocommerce"
)

var errMoved = errors.New("the order changed in WooCommerce just as it was to be marked paid")

// writeBack tells the shop what our books know. Until it has succeeded the link
// stays open, so the poll brings the order back even if its task is given up.
func (s *Shop) writeBack(ctx context.Context, p *pair, pace *pace) error {
	p.link.Open = true
	if p.needsMarking() {
		if err := pace.start(p.there.ID); err != nil {
			return err
		}
		if err := s.markPaid(ctx, p); err != nil {
			return err
		}
	}
	if p.here != nil && !p.isAnotherOrder() && p.there.Status != woocommerce.Trash {
		p.link.PaidThere = p.there.Paid()
		if p.link.PaidThere && !p.before.PaidThere && p.markedByUs() {
			p.link.Note = "" // the shop's own note of the payment follows the deposit's
		}
	}
	p.link.Trouble = p.trouble()

	if note := p.note(s.language); note != "" && note != p.link.Note {
		if err := pace.start(p.there.ID); err != nil {
			return err
		}
		if err := s.leaveNote(ctx, p.there.ID, note); err != nil {
			return err
		}
		p.link.Note = note
	}
	p.link.Open = p.here != nil && p.here.Owed > 0 || p.link.Trouble != ""
	return nil
}

// markPaid reads the order once more. WooCommerce has no conditional update,
// and the batch's reading may be seconds old: time enough for staff to cancel.
func (s *Shop) markPaid(ctx context.Context, p *pair) error {
	now, err := s.client.Order(ctx, p.there.ID)
	if err != nil {
		return err
	}
	if now.Status != p.there.Status || now.Total != p.there.Total {
		return errMoved
	}
	marked, err := s.client.MarkPaid(ctx, now, p.here.Code)
	if err != nil {
		return err
	}
	p.there = marked
	return nil
}

// leaveNote looks first, as an earlier try may have left the note and lost the reply.
func (s *Shop) leaveNote(ctx context.Context, id int64, text string) error {
	notes, err := s.client.Notes(ctx, id)
	if err != nil {
		return err
	}
	ours := slices.DeleteFunc(notes, func(n woocommerce.Note) bool { return !strings.HasPrefix(n.Text, notePrefix) })
	if len(ours) > 0 && ours[len(ours)-1].Text == text {
		return nil
	}
	return s.client.AddNote(ctx, id, text)
}
