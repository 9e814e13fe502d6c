package zalobot

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/botapi"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// After a message, the next one of its lane waits for company: a moment as a rule, and
// longer once the bot is ahead of its budget. That is a tenth of the quota at once, and eight more over the month.
const shortestGap, longestGap = 5 * time.Second, 15 * time.Minute

// warnAt are the percentages of the quota at which the shop is warned.
var warnAt = []int{80, 95}

// Usage is what Tingting has spent of a bot's month. Zalo does not say what other programs have.
type Usage struct {
	Sent, Limit int
	Now, LastAt time.Time // by the database's clock; LastAt is of one lane
	PutOff      bool      // that lane's next message has been given its long wait
}

const thisMonth = `date_trunc('month', now(), 'Asia/Ho_Chi_Minh')`

// id names the bot, whose count a new token carries on.
func (b Bot) id() string { return botapi.BotID(b.Settings.Text("TINGTING_ZALO_BOT_TOKEN")) }

// Usage reads it.
func (b Bot) Usage() store.Reading[Usage] { return b.usage("") }

func (b Bot) usage(lane string) store.Reading[Usage] {
	return store.Row(pgx.RowToStructByPos[Usage], `
		SELECT coalesce(sum(sent), 0), $3::int, clock_timestamp(), coalesce(max(last_at) FILTER (WHERE lane = $2), '0001-01-01Z'),
		       count(*) FILTER (WHERE lane = $2 AND put_off) > 0
		FROM tingting.zalo_bot_messages WHERE bot = $1 AND month = `+thisMonth, b.id(), lane, b.Settings.ZaloBotMonthlyLimit)
}

// count notes a message that has just been accepted. Losing this write is no reason to send it again.
func (b Bot) count(ctx context.Context, lane string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_, err := b.DB.Exec(ctx, `
		INSERT INTO tingting.zalo_bot_messages AS m (bot, month, lane) VALUES ($1, `+thisMonth+`, $2)
		ON CONFLICT (bot, month, lane) DO UPDATE SET sent = m.sent + 1, last_at = now(), put_off = false`, b.id(), lane)
	if err != nil {
		b.Log.WarnContext(ctx, "a Zalo Bot message was sent but not counted", "error", err)
	}
}

// putOff gives a lane's next message its one long wait. A person can end a wait that has a cause, and the message then goes.
func (b Bot) putOff(ctx context.Context, lane string, wait time.Duration) queue.Outcome {
	_, err := b.DB.Exec(ctx, `UPDATE tingting.zalo_bot_messages SET put_off = true WHERE bot = $1 AND lane = $2 AND month = `+thisMonth, b.id(), lane)
	if err != nil {
		return queue.Wait(time.Second, err)
	}
	return queue.Wait(wait, errSaving)
}

// Month returns the first moment of this month in Vietnam, and of the next.
func (u Usage) Month() (start, end time.Time) {
	year, month, _ := u.Now.In(bank.Vietnam).Date()
	start = time.Date(year, month, 1, 0, 0, 0, 0, bank.Vietnam)
	return start, start.AddDate(0, 1, 0)
}

// Wait returns how long a message that still has room must wait.
func (u Usage) Wait() time.Duration {
	start, end := u.Month()
	gap := shortestGap
	if passed := float64(u.Now.Sub(start)) / float64(end.Sub(start)); float64(u.Sent) > (0.1+0.8*passed)*float64(u.Limit) {
		gap = min(max(end.Sub(u.Now)/time.Duration(max(u.Limit-u.Sent, 1)), shortestGap), longestGap)
	}
	return max(u.LastAt.Add(gap).Sub(u.Now), 0)
}

// Warnings counts those that are due.
func (u Usage) Warnings() (due int) {
	for _, percent := range warnAt {
		if u.Sent*100 >= percent*u.Limit {
			due++
		}
	}
	return due
}

// warning ends the message that makes one due, since the team's chat may be all that the shop reads.
func (u Usage) warning(language i18n.Language) string {
	next := u
	if next.Sent++; next.Warnings() == u.Warnings() {
		return ""
	}
	return separator + language.Say("⚠️ Bot đã dùng %d trong %d tin của tháng này. Khi hết, thông báo ở đây sẽ ngừng đến tháng sau.",
		"⚠️ The bot has used %d of this month's %d messages. When they run out, notices stop here until next month.", next.Sent, u.Limit)
}

// NoticeSince reads whether a notice has been accepted since a time.
func (b Bot) NoticeSince(since time.Time) store.Reading[bool] {
	return store.Row(pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM tingting.zalo_bot_messages WHERE bot = $1 AND lane = $2 AND last_at > $3)`, b.id(), kindNotice, since)
}
