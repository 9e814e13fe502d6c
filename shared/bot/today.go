package bot

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/automation"
)

// today answers /homnay.
func (b *Bot) today(ctx context.Context, _ request) (response, error) {
	now := time.Now()
	days, err := b.Reports.Days(ctx, now, 1)
	if err != nil {
		return response{}, err
	}
	awaiting, err := b.Reports.Awaiting(ctx)
	if err != nil {
		return response{}, err
	}
	words := automation.Notices{Language: b.Language, ConsoleURL: b.ConsoleURL}
	return response{text: words.Today(now, days[0], awaiting.All())}, nil
}
