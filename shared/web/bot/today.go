package bot

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/books/report"
)

// today answers /homnay.
func (b *Bot) today(ctx context.Context, _ request) (response, error) {
	now := time.Now()
	var days []report.Day
	var awaiting report.Awaiting
	batch := &pgx.Batch{}
	report.ReadDays(now, 1).In(batch, &days)
	report.ReadAwaiting().In(batch, &awaiting)
	if err := b.Webhook.DB.SendBatch(ctx, batch).Close(); err != nil {
		return response{}, err
	}
	words := notice.Notices{Language: b.Language, ConsoleURL: b.ConsoleURL}
	return response{text: words.Today(now, days[0], awaiting.All())}, nil
}
