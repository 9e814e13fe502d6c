package deploy

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// FarDatabase warns of a database whose name puts it in another region than the stack, and is otherwise "".
func FarDatabase(stack awsadmin.Stack, databaseURL string, language i18n.Language) string {
	database, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return ""
	}
	region := awsadmin.RegionOf(database.Host)
	if region == "" || region == stack.Region() {
		return ""
	}
	return language.Say("Lưu ý: cơ sở dữ liệu ở vùng %[1]s, xa Tingting (vùng %[2]s), nên mọi trang sẽ chậm hơn nhiều. Nên đặt cả hai ở cùng một vùng.",
		"Warning: the database is in %[1]s, far from Tingting in %[2]s, so every page will be much slower. Keep both in one region.", region, stack.Region())
}

// FreePlan warns of an account that AWS will close, and is "" for one that is paid for.
func FreePlan(ctx context.Context, stack awsadmin.Stack, language i18n.Language) string {
	say := language.Say
	var when string
	switch plan, err := stack.FreePlan(ctx); {
	case err != nil:
		when = say("Nếu tài khoản AWS dùng gói miễn phí (Free plan), AWS sẽ đóng nó sau sáu tháng", "If this account is on AWS's Free plan, AWS closes it after six months")
	case plan == nil:
		return ""
	case plan.EndsAt == nil:
		when = say("Tài khoản AWS đang dùng gói miễn phí (Free plan). AWS sẽ đóng nó sau sáu tháng", "This account is on AWS's Free plan. AWS closes it after six months")
	default:
		when = say("Tài khoản AWS đang dùng gói miễn phí (Free plan). AWS sẽ đóng nó vào ngày %s", "This account is on AWS's Free plan. AWS closes it on %s",
			plan.EndsAt.In(bank.Vietnam).Format(say("02/01/2006", "2 January 2006")))
	}
	return when + say(",\nvà shop ngừng chạy. Trước đó, hãy mở Billing and Cost Management rồi bấm Upgrade plan. Tingting sẽ nhắc bạn.",
		",\nwith the shop's keys and spool. Before then, open Billing and Cost Management and tap Upgrade plan. Tingting will remind you.")
}
