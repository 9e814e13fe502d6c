package alert

import (
	"strings"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
)

// laneNames are keyed by a lane's name, or by the part of it before its first dot or colon.
var laneNames = map[string][2]string{
	"telegram":        {"Tin Telegram", "Telegram messages"},
	"webhook":         {"Dữ liệu gửi sang hệ thống của shop", "Events for the shop's own system"},
	"endpoint":        {"Dữ liệu gửi sang hệ thống khác", "Calls to another system"},
	"zalo":            {"Tin Zalo cho khách", "Zalo messages to customers"},
	"zalo_bot":        {"Tin Zalo Bot của quy tắc", "Rules' messages on Zalo Bot"},
	"zalo_bot.notice": {"Thông báo qua Zalo Bot", "Notices on Zalo Bot"},
	"email":           {"E-mail", "E-mails"},
	"sheet":           {"Dòng ghi vào Google Sheets", "Rows for Google Sheets"},
	"woo":             {"Cập nhật cho WooCommerce", "Updates for WooCommerce"},
	"ledger":          {"Việc tìm đơn cho tiền về", "Matching transfers to orders"},
	"ledger.due":      {"Việc báo đơn đến hạn", "Announcing due orders"},
	"events":          {"Việc xử lý sự kiện", "Handling events"},
	"rule":            {"Việc tự động", "Automations"},
}

// LaneName says in a shop owner's words what a lane of the queue carries.
func LaneName(language i18n.Language, lane string) string {
	lane = run.Destination(lane)
	_, target, _ := strings.Cut(lane, ":")
	both, known := laneNames[lane]
	if !known {
		both, known = laneNames[laneFamily(lane)]
	}
	if !known {
		return plain.Quote(lane, 60)
	}
	name := language.Say(both[0], both[1])
	if target != "" {
		name += " (" + plain.Quote(target, 60) + ")"
	}
	return name
}

func laneFamily(lane string) string {
	if end := strings.IndexAny(lane, ".:"); end >= 0 {
		return lane[:end]
	}
	return lane
}
