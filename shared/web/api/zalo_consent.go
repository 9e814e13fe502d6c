package api

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/web/page"
)

// consentPage ends a consent. It answers a person, usually the shop's owner, so errors are pages too.
type consentPage struct {
	Zalo
	site *page.Site
	log  *slog.Logger
}

var messagePages page.Family

func newConsentPage(zalo Zalo, log *slog.Logger) consentPage {
	return consentPage{zalo, messagePages.Site(zalo.Language, zalo.Sandbox), log}
}

func (p consentPage) serve(w http.ResponseWriter, r *http.Request) error {
	// The code works once, so the work goes on if the browser leaves.
	deadline, ok := r.Context().Deadline()
	if !ok {
		deadline = time.Now().Add(time.Minute)
	}
	ctx, cancel := context.WithDeadline(context.WithoutCancel(r.Context()), deadline)
	defer cancel()
	query := r.URL.Query()
	connection, err := p.Tokens.CompleteConsent(ctx, token.Callback{State: query.Get("state"), Code: query.Get("code"), OAID: query.Get("oa_id")})

	say := p.Language.Say
	status, message := http.StatusOK, page.Message{
		Good: true, Title: say("Đã kết nối Zalo OA", "Zalo OA connected"),
		Text: say("%s. Bạn có thể đóng trang này.", "%s. You can close this page.", connection),
	}
	if err != nil {
		failed, shown := inbound.Explain(r, p.log, err)
		status, message = failed, p.explain(shown.Code)
	}
	if p.Console {
		message.LinkURL, message.LinkText = "/console/zalo", say("Về trang quản lý", "Back to the console")
	}
	return p.site.Tell(w, status, message)
}

func (p consentPage) explain(code string) page.Message {
	say := p.Language.Say
	m := page.Message{Title: say("Chưa kết nối được Zalo OA", "Zalo OA not connected")}
	switch code {
	case "pair_in_escrow", "pair_waiting":
		m.Good, m.Title = true, say("Đã nhận quyền từ Zalo", "Zalo has granted access")
		m.Text = say("Kết nối sẽ tự hoàn tất, thường trong vài phút. Bạn không cần làm lại.",
			"The connection completes by itself, usually within minutes. There is no need to do this again.")
	case "consent_running":
		m.Title = say("Đang kết nối Zalo OA", "Connecting the Zalo OA")
		m.Text = say("Hãy tải lại trang này sau một phút để xem kết quả.", "Load this page again in a minute to see the result.")
	case "state_used":
		m.Title = say("Liên kết đã được dùng", "This link has been used")
		m.Text = say("Mỗi liên kết chỉ dùng được một lần. Nếu Zalo OA chưa được kết nối, hãy xin liên kết mới.",
			"A link works once. If the Zalo OA is not connected, ask for a new link.")
	case "consent_declined":
		m.Text = say("Zalo chưa cấp quyền. Hãy mở lại liên kết và chọn cho phép.", "Zalo did not grant access. Open the link again and allow the app.")
	case "state_expired", "state_invalid":
		m.Text = say("Liên kết đã hết hạn hoặc không đúng. Hãy xin liên kết mới.", "The link has expired or is not valid. Ask for a new one.")
	case "zalo_unreachable", "out_of_time", "not_withdrawn", "database_unavailable":
		m.Text = say("Hệ thống đang tạm gián đoạn. Hãy tải lại trang này sau một phút.", "There is a short outage. Load this page again in a minute.")
	case "zalo_refused":
		m.Text = say("Zalo từ chối kết nối. Hãy mở lại liên kết và chọn cho phép. Nếu vẫn không được, nhờ người cài đặt Tingting kiểm tra ứng dụng Zalo.",
			"Zalo refused. Open the link again and allow the app. If that fails too, ask whoever set up Tingting to check the Zalo app.")
	case "zalo_no_answer":
		m.Text = say("Zalo không trả lời. Hãy xin liên kết mới và làm lại.", "Zalo did not answer. Ask for a new link and try again.")
	case "token_lost":
		m.Text = say("Quyền vừa cấp đã bị một lần cấp quyền khác thay thế. Nếu Zalo OA vẫn chưa được kết nối sau một phút, hãy xin liên kết mới.",
			"Another consent has replaced this one. If the Zalo OA is still not connected in a minute, ask for a new link.")
	default:
		m.Text = say("Hãy nhờ người cài đặt Tingting kiểm tra phần cài đặt Zalo, rồi xin liên kết mới.",
			"Ask whoever set up Tingting to check its Zalo settings, and then for a new link.")
	}
	return m
}
