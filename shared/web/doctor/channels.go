package doctor

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tingting/tingting/shared/automation/email"
	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/automation/zalobot"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// faultOf reports an error that has a cause, in its own words.
func (r *report) faultOf(topic string, err error, fix Fix) {
	r.fault(topic, cause.Words(r.Language, cause.Code(err)), errors.New(cause.Detail(err)), fix)
}

func checkEmail(ctx context.Context, s *Shop, r *report) {
	const topic = "E-mail"
	if s.Settings.SMTPURL == "" {
		return
	}
	server, err := email.Server(s.Settings)
	if err == nil {
		err = email.LogIn(ctx, server)
	}
	if err != nil {
		r.faultOf(topic, err, Fix{r.Say("kiểm tra máy chủ và mật khẩu", "check the server and the password"), stepPage("email"),
			"correct TINGTING_SMTP_URL; Gmail needs an app password, and AWS blocks port 25"})
		return
	}
	r.ok(topic, r.Say("%s nhận đăng nhập; thư gửi từ %s", "%s takes the login; mail is from %s", server.Host, server.From.Address))
}

// checkZaloBot also takes a token that still awaits its chat.
func checkZaloBot(ctx context.Context, s *Shop, r *report) {
	const topic = "Zalo Bot"
	if s.Settings.Text("TINGTING_ZALO_BOT_TOKEN") == "" {
		return
	}
	bot := zalobot.Bot{Settings: s.Settings, DB: s.DB}
	me, err := bot.GetMe(ctx)
	switch {
	case err != nil:
		r.faultOf(topic, err, Fix{r.Say("kiểm tra token của bot", "check the bot's token"), stepPage("zalobot"), "get the token from Zalo Bot Manager, and set TINGTING_ZALO_BOT_TOKEN"})
		return
	case s.Settings.ZaloBotChatID == "":
		r.fault(topic, r.Say("%s dùng được, nhưng chưa có nhóm", "%s works, but has no chat", me.Name), nil,
			Fix{Advice: r.Say("chọn nhóm của shop", "choose the team's chat in the console"), Page: stepPage("zalobot")})
		return
	case !s.migrated:
		return
	}
	used, err := bot.Usage().From(ctx, s.DB)
	text := r.Say("%s đã gửi %d trong %d tin của tháng này", "%s has sent %d of this month's %d messages", me.Name, used.Sent, used.Limit)
	switch {
	case err != nil:
		r.fault(topic, r.Say("không đọc được số tin đã gửi", "its count cannot be read"), err, r.installer("check the database"))
	case used.Warnings() > 0:
		r.note(topic, text, Fix{Advice: r.Say("dùng thêm Telegram, hoặc nâng gói của bot", "add Telegram, or get a larger plan"), Page: settingsPage("zalobot")})
	default:
		r.ok(topic, text)
	}
	if !s.AlertsReach {
		r.note(topic, r.Say("cảnh báo chỉ gửi được qua Zalo Bot, nên khi bot hỏng hoặc hết hạn mức thì không ai được báo", "alerts have only Zalo Bot, so nobody hears if it fails or its quota runs out"),
			Fix{Advice: r.Say("cài thêm e-mail hoặc Telegram", "set up e-mail or Telegram too"), Page: stepPage("email")})
	}
}

// checkHooks finds a hook whose calls start no rule.
func checkHooks(ctx context.Context, s *Shop, r *report) {
	names := slices.Sorted(maps.Keys(s.Settings.Hooks))
	if !s.migrated || len(names) == 0 {
		return
	}
	calls, unreadCalls := hook.LastCalls(names...).From(ctx, s.DB)
	rules, unreadRules := s.Rules.Rules(ctx)
	if err := errors.Join(unreadCalls, unreadRules); err != nil {
		r.fault("Hook", r.Say("không đọc được", "they cannot be read"), err, r.installer("check the database"))
		return
	}
	for _, name := range names {
		topic, page := "Hook "+name, "/console/rules/hooks/"+name
		switch call, called := calls[name]; {
		case !slices.ContainsFunc(rules, func(one rulebook.Stored) bool { return one.Enabled && one.When.Has(hook.Event(name)) }):
			r.note(topic, r.Say("chưa bật quy tắc nào cho %s", "no rule that is on waits for %s", hook.Event(name)), Fix{Advice: r.Say("tạo và bật quy tắc", "make its rule, and turn it on"), Page: page})
		case !called:
			r.note(topic, r.Say("30 ngày qua chưa nhận gì", "it has had no call in 30 days"), Fix{Advice: r.Say("gửi thử một lần", "send it a test"), Page: page})
		default:
			r.ok(topic, r.Say("nhận lần cuối lúc %s", "its last call came at %s", call.At.In(bank.Vietnam).Format("15:04 02/01/2006")))
		}
	}
}
