package alert

import "github.com/tingting/tingting/shared/automation/zalobot"

// ZaloBotQuota is the Check that the bot's messages will last the month.
func ZaloBotQuota(bot zalobot.Bot) Check { return newCheck(bot.Usage(), (*Watcher).zaloBotProblems) }

func (w *Watcher) zaloBotProblems(used zalobot.Usage) []Problem {
	if used.Warnings() == 0 {
		return nil
	}
	_, end := used.Month()
	return []Problem{{
		Key: "zalo-bot:quota", episode: clock(end), mark: int64(used.Warnings()),
		Subject: w.say("Zalo Bot đã dùng %d trong %d tin của tháng này", "Zalo Bot has used %d of this month's %d messages", used.Sent, used.Limit),
		Text: lines(
			w.say("Tingting đang gộp nhiều thông báo vào một tin, nên chúng có thể chậm đến 15 phút. Khi hết hạn mức, thông báo trên Zalo sẽ chờ đến %s.",
				"Tingting now merges more notices into each message, so they may be up to 15 minutes late. When the messages run out, notices on Zalo wait until %s.", clock(end)),
			w.next("dùng thêm Telegram, hoặc tắt bớt quy tắc nhắn qua Zalo Bot. Nếu đã nâng gói của bot, hãy sửa hạn mức trong Cài đặt.",
				"add Telegram, or turn off some rules that post through Zalo Bot. If the bot has a larger plan, correct its limit in the settings."),
			w.link("/settings/zalobot")),
	}}
}
