package alert

import (
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
)

// nearItsEnd is less than the five hours of life at which a token is rotated at
// the latest, so a healthy hourly refresher never gets here.
const nearItsEnd = 3 * time.Hour

func (w *Watcher) zaloProblems(accounts []token.Account, letters []token.DeadLetter) []Problem {
	byID := map[string]token.Account{}
	for _, a := range accounts {
		byID[a.OAID] = a
	}
	var problems []Problem
	for _, letter := range letters {
		a := byID[letter.OAID] // has no state if the OA is not stored
		a.OAID = letter.OAID
		problems = append(problems, w.deadLetterProblem(a, letter))
	}
	for _, a := range accounts {
		switch {
		case a.State == token.Exported:
		case a.WrongKey:
			problems = append(problems, w.wrongKeyProblem(a))
		case a.State != token.Lost && a.Left() < nearItsEnd:
			problems = append(problems, w.expiryProblem(a))
		}
	}
	return problems
}

func (w *Watcher) deadLetterProblem(a token.Account, letter token.DeadLetter) Problem {
	episode := fmt.Sprint(letter.ID, " ", letter.Cause)
	// The next run repeats these failures by itself, which is no news until the OA has a new pair.
	if letter.Cause == token.CauseNotSent || letter.Cause == token.CauseNoAnswer || letter.Cause == token.CauseNotWithdrawn {
		episode = fmt.Sprint("pair ", a.Generation, " ", letter.Cause)
	}
	headline := w.say("gia hạn kết nối không thành công", "renewing the connection failed")
	switch a.State {
	case token.Lost:
		headline = w.say("mất kết nối, cần kết nối lại", "the connection is lost; reconnect it")
	case token.Held:
		headline = w.say("đã dừng gia hạn kết nối, cần bạn quyết định", "renewing is on hold and needs your decision")
	case token.InDoubt:
		headline = w.say("chưa rõ kết quả gia hạn kết nối", "the outcome of a renewal is not known")
	}
	return Problem{
		Key:     "zalo:" + a.OAID,
		Subject: w.about(a, headline),
		Text:    lines(clock(letter.CreatedAt)+": "+w.whatHappened(letter.Cause), w.life(a), w.nextStep(a, letter.Event), w.cause(letter.Detail)),
		episode: episode, deadLetter: letter.ID,
	}
}

func (w *Watcher) whatHappened(cause token.Cause) string {
	switch cause {
	case token.CauseNotSent:
		return w.say("Không liên lạc được với Zalo. Kết nối của OA chưa bị ảnh hưởng.", "Zalo could not be reached. The OA's connection is unharmed.")
	case token.CauseNotWithdrawn:
		return w.say("Tingting không ghi được vào nơi lưu tệp, nên hoãn gia hạn. Kết nối của OA chưa bị ảnh hưởng.",
			"Tingting could not write to its file store, so the renewal waits. The OA's connection is unharmed.")
	case token.CauseRefused:
		return w.say("Zalo từ chối gia hạn.", "Zalo refused to renew it.")
	case token.CauseNoAnswer:
		return w.say("Zalo không trả lời rõ ràng, nên kết nối có thể đã mất.", "Zalo gave no clear answer, so the connection may be broken.")
	case token.CauseLeaseExpired:
		return w.say("Một lần gia hạn bị dừng giữa chừng, nên kết nối có thể đã mất.", "A renewal stopped half way, so the connection may be broken.")
	case token.CauseDoubtExpired:
		return w.say("Kết nối hết hạn trước khi biết được kết quả của lần gia hạn cuối.", "The connection ran out before the outcome of its last renewal was known.")
	case token.CauseChainLost:
		return w.say("Zalo ngắt kết nối trước hạn: một phần mềm khác đã gia hạn OA này, hoặc câu trả lời của Zalo bị mất.",
			"Zalo ended the connection early: another system renewed it, or Zalo's reply was lost.")
	case token.CauseWrongOA:
		return w.say("Token đã nhập là của một OA khác.", "The imported token is another OA's.")
	}
	return w.say("Gia hạn kết nối không thành công.", "Renewing the connection did not succeed.")
}

func (w *Watcher) life(a token.Account) string {
	switch {
	case a.State == "":
		return w.say("Tingting không có kết nối nào với OA này.", "Tingting has no connection to this OA.")
	case a.Left() == 0:
		return w.say("Hiện OA không gửi được tin nhắn.", "The OA cannot send messages now.")
	case a.State == token.InDoubt:
		return w.say("Nếu kết nối chưa mất, OA còn gửi được tin trong %s (đến %s).", "Unless it is broken, the OA can send for another %s (until %s).",
			w.span(a.Left()), clock(a.ExpiresAt))
	}
	return w.say("OA còn gửi được tin trong %s (đến %s).", "The OA can send for another %s (until %s).", w.span(a.Left()), clock(a.ExpiresAt))
}

const connect, refresh = "tingting zalo connect", "tingting run refresh"

func (w *Watcher) nextStep(a token.Account, letter token.Event) string {
	advice, command := w.zaloAdvice(a, letter)
	if a.State == token.Held {
		return lines(advice, w.link("/zalo"), w.command(command, connect))
	}
	return lines(advice, w.link("/zalo"), w.command(command))
}

// zaloAdvice names the console's button, and the command that does the same.
func (w *Watcher) zaloAdvice(a token.Account, letter token.Event) (advice, command string) {
	retry := "tingting zalo retry " + a.OAID
	switch {
	case a.State == "":
		return w.next("nếu cần OA này, mở trang Zalo OA và bấm “Kết nối OA”.", "if you need this OA, open the Zalo OA page and tap “Connect an OA”."), connect
	case a.State == token.Lost:
		return w.next("tắt mọi phần mềm khác đang gia hạn OA này, rồi mở trang Zalo OA và bấm “Kết nối lại”. Cần tài khoản Zalo của quản trị viên OA.",
			"stop any other system that renews this OA, then open the Zalo OA page and tap “Reconnect”. It takes the Zalo account of the OA's admin."), connect
	case a.State == token.Held && (letter.ZaloCode == zalo.CodeBadApp || letter.ZaloCode == zalo.CodeBadSecret):
		return w.next("sửa mã và khoá bí mật của ứng dụng Zalo ở Thêm › Cài đặt (TINGTING_ZALO_APP_ID, TINGTING_ZALO_APP_SECRET). Nếu vẫn chưa được, mở trang Zalo OA và bấm “Thử gia hạn lại”.",
			"correct the Zalo app's id and secret under More › Settings (TINGTING_ZALO_APP_ID, TINGTING_ZALO_APP_SECRET). If that is not enough, open the Zalo OA page and tap “Try renewing again”."), retry
	case a.State == token.Held:
		return w.next("mở trang Zalo OA và bấm “Thử gia hạn lại”. Nếu Zalo vẫn từ chối, bấm “Kết nối lại”.",
			"open the Zalo OA page and tap “Try renewing again”. If Zalo still refuses, tap “Reconnect”."), retry
	case a.State == token.InDoubt:
		return w.next("chờ Tingting tự kiểm tra. Nếu tin Zalo đã ngừng gửi, mở trang Zalo OA và bấm “Kết nối lại” ngay.",
			"wait for Tingting to check by itself. If Zalo messages have stopped, open the Zalo OA page and tap “Reconnect” now."), connect
	case letter.Cause == token.CauseNotWithdrawn:
		return w.next("chuyển tin này cho người cài đặt Tingting để kiểm tra ổ đĩa hoặc bucket S3. Tingting vẫn tự gia hạn trước khi kết nối hết hạn.",
			"pass this on to whoever set Tingting up, to check the disk or the S3 bucket. Tingting still renews the connection before it runs out."), refresh
	case letter.Cause == token.CauseNotSent:
		return w.next("chờ Tingting tự thử lại trong vòng một giờ. Nếu lỗi kéo dài, chuyển tin này cho người cài đặt Tingting để kiểm tra mạng.",
			"wait for Tingting to try again within the hour. If this goes on, pass it on to whoever set Tingting up, to check the network."), refresh
	}
	return w.next("mở trang Zalo OA và bấm “Kết nối lại” để có thêm một ngày, rồi nhờ người cài đặt Tingting kiểm tra cài đặt Zalo và lịch gia hạn hằng giờ.",
		"open the Zalo OA page and tap “Reconnect” to gain a day, then have whoever set Tingting up check Zalo's settings and the hourly refresh."), refresh
}

func (w *Watcher) expiryProblem(a token.Account) Problem {
	headline := w.say("kết nối sắp hết hạn", "the connection is about to expire")
	if a.Left() == 0 {
		headline = w.say("kết nối đã hết hạn", "the connection has expired")
	}
	return Problem{
		Key:     "zalo-expiry:" + a.OAID,
		Subject: w.about(a, headline),
		Text: lines(w.say("Kết nối chưa được gia hạn từ %s.", "It has not been renewed since %s.", clock(a.RefreshedAt)),
			w.life(a), w.nextStep(a, token.Event{})),
		episode: fmt.Sprint(a.Generation, a.Left() == 0),
	}
}

func (w *Watcher) wrongKeyProblem(a token.Account) Problem {
	return Problem{
		Key:     "zalo-key:" + a.OAID,
		Subject: w.about(a, w.say("sai khoá mã hoá", "wrong encryption key")),
		Text: lines(
			w.say("Kết nối được lưu bằng một khoá khác, nên không dùng hay gia hạn được. Chưa có gì bị mất.",
				"Its connection was stored under another key, so it can be neither used nor renewed. Nothing is lost yet."),
			w.next("nhờ người cài đặt Tingting đặt lại khoá cũ (TINGTING_OLD_ENCRYPTION_KEY). Nếu đã mất khoá, nhờ họ xoá OA này, rồi mở trang Zalo OA và bấm “Kết nối OA”.",
				"have whoever set Tingting up put the earlier key back (TINGTING_OLD_ENCRYPTION_KEY). If it is gone, have them forget this OA, then open the Zalo OA page and tap “Connect an OA”."),
			w.link("/zalo"), w.command("tingting zalo forget "+a.OAID+" --yes")),
	}
}

func (w *Watcher) about(a token.Account, headline string) string {
	if a.Name == "" {
		return fmt.Sprintf("Zalo OA %s: %s", w.quote(a.OAID), headline)
	}
	return fmt.Sprintf("Zalo OA %s (%s): %s", a.OAID, w.quote(a.Name), headline)
}
