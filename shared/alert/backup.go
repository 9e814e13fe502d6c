package alert

import (
	"github.com/tingting/tingting/shared/backup"
)

// BackupsPage is where, below the console, backups are listed and a restore is finished.
const BackupsPage = "/backups"

// Backups is the Check that the shop has a recent backup.
func Backups(shop backup.Shop) Check { return newCheck(shop.ReadState(), (*Watcher).backupProblems) }

func (w *Watcher) backupProblems(s backup.State) (problems []Problem) {
	if s.Replaced() {
		return []Problem{w.databaseReplaced()}
	}
	if s.Failed() || s.Overdue() {
		problems = append(problems, w.noBackup(s))
	}
	if days := s.EveryDays(); days > 1 {
		problems = append(problems, Problem{
			Key: "backup:seldom", mark: int64(days),
			Subject: w.say("Sao lưu chỉ còn %d ngày một lần", "Backups are made only every %d days", days),
			Text: lines(
				w.say("Mỗi lần sao lưu tải %d MB từ cơ sở dữ liệu. Gói miễn phí chỉ cho tải 5 GB mỗi tháng, nên Tingting dùng tối đa 2 GB để sao lưu.",
					"Each reads %d MB from the database. A free plan allows 5 GB a month, so Tingting spends at most 2 GB on backups.", s.Traffic/1e6),
				w.upgradePlan()),
		})
	}
	return problems
}

func (w *Watcher) noBackup(s backup.State) Problem {
	p := Problem{Key: "backup", Subject: w.say("Hơn hai ngày nay shop không được sao lưu", "The shop has not been backed up for over two days")}
	if s.Failed() {
		p.Subject, p.episode = w.say("Sao lưu bị lỗi", "The backup has failed"), gist(s.Problem)
	}
	last := w.say("Chưa có bản sao lưu nào của cơ sở dữ liệu này.", "This database has no backup yet.")
	if !s.MadeAt.IsZero() {
		last = w.say("Bản gần nhất là lúc %s.", "The last one is from %s.", clock(s.MadeAt))
	}
	p.Text = lines(last+w.say(" Nếu cơ sở dữ liệu hỏng bây giờ, shop mất những gì chưa được sao lưu.", " If the database is lost now, so is all that no backup holds."),
		w.next("chuyển tin này cho người cài đặt Tingting. Lệnh `tingting backup` sao lưu ngay.",
			"pass this on to whoever set Tingting up. `tingting backup` makes one at once."),
		w.link(BackupsPage), w.cause(s.Problem))
	return p
}

func (w *Watcher) databaseReplaced() Problem {
	return Problem{
		Key:     "backup:replaced",
		Subject: w.say("Shop đang chạy trên một cơ sở dữ liệu mới, không có sổ sách cũ", "The shop runs on a new database, without its earlier books"),
		Text: lines(
			w.say("Các bản sao lưu cũ vẫn còn. Để không làm mất chúng, Tingting chưa sao lưu cơ sở dữ liệu mới này.",
				"The earlier backups are still there. To keep them, Tingting does not back this database up."),
			w.next("chuyển ngay tin này cho người cài đặt Tingting. Lệnh `tingting restore latest` lấy lại sổ sách; nếu shop muốn làm lại từ đầu thì dùng `tingting backup --afresh`.",
				"pass this on at once to whoever set Tingting up. `tingting restore latest` brings the books back; `tingting backup --afresh` starts again without them."),
			w.link(BackupsPage)),
	}
}
