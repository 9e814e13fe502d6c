package sandbox

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

//go:embed rules.yaml
var storyRules []byte

// These are the names in rules.yaml.
const (
	storySpreadsheet, storyTab        = "sandbox", "Đặt phòng"
	receiptTemplate, reminderTemplate = "412346", "412345"
)

// applyRules puts back what the story needs, whatever was changed in the last run. Other rules stay.
func (s *sandbox) applyRules(ctx context.Context) error {
	s.sheets.Create(storySpreadsheet)
	rules, err := s.app.Rules()
	if err != nil {
		return err
	}
	given, err := rules.Kinds.Language().ParseYAML(storyRules)
	if err != nil {
		return err
	}
	if _, err := rules.Apply(ctx, "sandbox", given, false); err != nil {
		return err
	}
	return notice.Turn(ctx, rules.DB, true)
}

func (s *sandbox) playRules(ctx context.Context, order ledger.Order) error {
	var rows [][]string
	var mine int
	err := await(ctx, "row", func() bool {
		rows = s.sheets.Rows(storySpreadsheet, storyTab)
		mine = slices.IndexFunc(rows, func(row []string) bool {
			return slices.Contains(row, order.Code) && slices.Contains(row, strconv.FormatInt(order.Paid, 10))
		})
		return mine > 0
	})
	if err != nil {
		return err
	}
	s.say("5. A rule keeps the order's row in Google Sheets:\n%s", quote(strings.Join(rows[0], " | ")+"\n"+strings.Join(rows[mine], " | ")))

	receipt, err := s.awaitZalo(ctx, order, receiptTemplate)
	if err != nil {
		return err
	}
	s.say("6. A rule sends the customer a receipt on Zalo:\n%s", quote(receipt))

	tomorrow := time.Now().Add(bank.Day + time.Second).Format(time.RFC3339)
	if _, err := call[ledger.Order](ctx, s, http.MethodPatch, "/v1/orders/"+order.Code, s.app.Settings.APIKey, `{"due_at":"`+tomorrow+`"}`); err != nil {
		return err
	}
	reminder, err := s.awaitZalo(ctx, order, reminderTemplate)
	if err == nil {
		s.say("7. The stay is moved to tomorrow, and money is still owed, so a rule sends the reminder:\n%s", quote(reminder))
	}
	return err
}

func (s *sandbox) awaitZalo(ctx context.Context, order ledger.Order, template string) (text string, _ error) {
	err := await(ctx, "Zalo message", func() bool {
		for _, m := range s.business.Sent() {
			if m.Template == template && m.Phone == phone.International(order.Customer.Phone) {
				text = fmt.Sprintf("Template %s to %s\n%s", m.Template, m.Phone, valuesOf(m))
			}
		}
		return text != ""
	})
	return text, err
}

func valuesOf(m standin.ZaloTemplateMessage) string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(m.Data)) {
		values = append(values, name+": "+m.Data[name])
	}
	return strings.Join(values, ", ")
}
