package run

import "github.com/tingting/tingting/shared/base/cause"

// Why a run or an action was skipped.
var (
	ruleOff       = cause.New("rule_off", "quy tắc đã bị tắt hoặc thay đổi", "the rule was turned off or changed")
	cameWhileOff  = cause.New("came_while_off", "gửi đến khi quy tắc đang tắt", "the call came while the rule was off")
	actionRemoved = cause.New("action_removed", "bước này đã bị bỏ hoặc thay khi sửa quy tắc", "an edit of the rule removed this action, or left it unclear")
	dueMoved      = cause.New("due_moved", "ngày hẹn của đơn đã đổi", "the order's due date was moved")
	momentPassed  = cause.New("moment_passed", "đơn được tạo khi đã qua giờ chạy của quy tắc", "the rule's moment for this due date had already passed")
	heldPastDue   = cause.New("held_past_due", "bị giữ lại đến khi đã qua ngày hẹn", "it was held until after the due time")
	moneyLeft     = cause.New("money_left", "khoản tiền này không còn ở trên đơn; nếu được gán lại, tin sẽ gửi", "its money has left the order; it goes if that comes back")
	noLongerTrue  = cause.New("no_longer_true", "đơn đã thay đổi, nên tin này không còn đúng", "the order has changed, so that this is no longer true")
	recipientFull = cause.New("recipient_limit", "hôm nay khách này đã nhận đủ số tin tối đa", "this recipient has had the most messages that a day allows")
	taskCancelled = cause.New("task_cancelled", "có người đã huỷ gửi trong Hàng đợi", "a person cancelled its task")

	noAddressRestored = cause.New("no_address_restored", "khách chưa có e-mail hoặc số điện thoại để nhận tin này; nếu shop từng điền sau bản sao lưu thì tin có thể đã được gửi",
		"the customer has no e-mail address or phone for this; if one was added after the backup, it may have gone")
)

// Why an action waits.
var (
	moneyWaits = cause.New("money_waits", "có khoản tiền có thể là của đơn này: nó đang chờ xử lý, hoặc bị trả dư vào đơn khác hay khách khác cùng số điện thoại",
		"money that may be for this order waits for a person, or overpays another order or customer with the same phone")
	saleMayPay = cause.New("sale_may_pay", "một khoản đúng bằng số tiền của đơn đã tự ghi là bán lẻ; nếu là tiền của đơn, hãy gán vào đơn; nếu muốn huỷ đơn, ở trang của đơn hãy bấm “Gửi lại hoặc chạy một quy tắc”",
		"a transfer of just this order's sum was taken for a counter sale; assign it if it is the order's, or run the rule from the order's page to cancel it")
	moneyPending = cause.New("money_pending", "có tiền vừa về và đang được ghi sổ", "money has come that is not booked yet")
	listUnread   = cause.New("list_unread", "đang đối soát với cổng thanh toán, để chắc là khách chưa trả", "the gateway's list is still to be read")
	listFailing  = cause.New("list_failing", "hơn một giờ nay không đối soát được với cổng thanh toán; hãy kiểm tra API token của cổng trong Cài đặt",
		"the gateway's list has been failing for over an hour; check its API key")
	spoolUnreadable = cause.New("spool_unreadable", "không đọc được nơi giữ tạm các khoản tiền chưa ghi sổ; hãy báo người cài đặt Tingting",
		"the spool cannot be read, and may hold a payment")
	hourlyLimit = cause.New("hourly_limit", "quy tắc chạy quá nhiều lần trong một giờ, có thể do tự gọi lại chính nó; hãy kiểm tra rồi bấm “Chạy tiếp”",
		"the rule has passed its hourly limit, and may be starting itself; check it, then resume it")
	afterRestore = cause.New("after_restore", "dữ liệu vừa được khôi phục; chủ shop kiểm tra lại sổ rồi bấm chạy tiếp ở Thêm › Sao lưu",
		"the database has been restored; the owner checks the books, then resumes under More › Backups")
	DailyLimit = cause.New("daily_limit", "đã gửi đủ số tin tối đa của hôm nay; tin còn lại gửi lúc 07:00, hoặc khi bạn tăng giới hạn trong Cài đặt",
		"today's messages have all been sent; the rest wait until 07:00, or until the daily limit is raised")
)

// heldByMoney are the holds that name the money which may be the order's.
var heldByMoney = []string{moneyWaits.Code, saleMayPay.Code}

// endedByTheBooks are the holds that a change of the books may end.
var endedByTheBooks = append([]string{moneyPending.Code}, heldByMoney...)

// needAPerson are the holds that do not end by themselves, nor by the day's work in To review. afterRestore has an alert of its own.
var needAPerson = []string{saleMayPay.Code, listFailing.Code, spoolUnreadable.Code, hourlyLimit.Code}

// Why it is unknown whether a message was sent.
var (
	senderStopped = cause.New("sender_stopped", "Tingting bị dừng khi đang gửi", "the sender stopped before it had an answer")
	beforeRestore = cause.New("before_restore", "tin này có thể đã được gửi trước khi dữ liệu được khôi phục", "it may have gone before the database was restored")
)
