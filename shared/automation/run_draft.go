package automation

import (
	"encoding/json"
	"fmt"

	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/sheet"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/automation/zalo"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// draftOf drafts the task of one action.
func draftOf(run runRow, action actionRow, step rule.Step) (queue.Draft, error) {
	switch a := step.Action; {
	case a.Telegram != nil:
		return telegram.To(a.Telegram.Chat, a.Telegram.Text), nil
	case a.Zalo != nil:
		message, err := messageOf(step)
		message.ID, message.Since = action.id(), run.since()
		return message.Draft(), err
	case a.Sheet != nil:
		// The mark stays the same through retries.
		return rowOf(a.Sheet, fmt.Sprintf("%s-%d", run.Key[:16], action.Number)).Draft(), nil
	case a.HTTP != nil:
		return endpoint.Call(endpointName(a.HTTP), a.HTTP.Method, a.HTTP.Path, a.HTTP.Body.JSON()), endpoint.CheckPath(a.HTTP.Path)
	}
	return queue.NewSend(kindCancel, cancellation{run.Rule, run.OrderCode}), nil
}

func messageOf(step rule.Step) (zalo.Message, error) {
	z := step.Action.Zalo
	number, err := phone.Parse(z.Phone)
	message := zalo.Message{OA: z.OA, Template: z.Template, Phone: number, Data: map[string]json.RawMessage{}, Prose: step.Prose}
	for _, parameter := range z.Data.Fields() {
		message.Data[parameter.Name] = parameter.Value.JSON()
	}
	return message, err
}

func rowOf(s *rule.Sheet, mark string) sheet.Row {
	row := sheet.Row{Spreadsheet: s.Spreadsheet, Tab: s.Tab, Key: s.Key}
	for _, cell := range s.Row.Fields() {
		row.Headers, row.Cells = append(row.Headers, cell.Name), append(row.Cells, cell.Value.JSON())
	}
	if s.Key == "" {
		return row.Marked(mark)
	}
	return row
}
