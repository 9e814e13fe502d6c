package bot_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

func TestDonMakesOneOrderAndAnswersOnceWithItsQR(t *testing.T) {
	t.Parallel()
	s := newTeam(t, func(r *rig.Rig) { r.Telegram.Join(standin.TeamChat, 7) })
	update := s.Telegram.Typed(lan, standin.TeamChat, 7, "/don@Tingting_Bot 500k Chị Mai <b>")
	var repeats sync.WaitGroup
	for range 5 {
		repeats.Go(func() { s.deliver(update) })
	}
	repeats.Wait()
	reply := s.settled()
	s.count(`orders`, 1)
	order := s.Order(t, s.PG.Strings(t, `SELECT code FROM tingting.orders`)[0])
	qr, err := vietqr.PNG(order.QR)
	s.check(err)
	if order.Amount != 500_000 || order.Title != "Chị Mai <b>" || reply.ID != 1 || reply.Topic != 7 || reply.ReplyTo == 0 || !bytes.Equal(reply.Photo, qr) {
		t.Errorf("made %+v, and the answer was message %d in topic %d", order, reply.ID, reply.Topic)
	}
	s.says(reply.Text, order.Code, "500.000đ", "Chị Mai <b>", standin.ShopAccount, order.PayURL)

	s.count(`audit_log WHERE act = 'create' AND actor = 'telegram' AND person = 'Lan'`, 1)

	s.Telegram.ForbidPhotos()
	s.says(s.say(lan, "/đơn 500k Chị Mai").Text, "/pay/")
	s.count(`orders`, 2)
}

func TestACommandThatCannotBeDoneSaysWhyAndMakesNoOrder(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	for text, cause := range map[string]string{
		"/don": "thiếu số tiền", "/don 500 Chị Mai": "thêm k", "/don Chị Mai 500k": "không đọc được", "/don 1tr 2 áo": "chưa rõ số tiền",
		"/don 0901234567 chị Mai": "số điện thoại", "/don 2 500k áo": "\n/don 2.500.000đ, áo\n/don 500.000đ, 2 áo\n", "/don 1tr hai": "\n/don 1.200.000đ\n",
		"/don 500k " + strings.Repeat("a", 3000): "quá dài",
	} {
		s.says(s.say(lan, text).Text, "Chưa tạo đơn", cause)
	}
	s.says(s.say(viewer, "/don 500k").Text, "chỉ có quyền xem")
	s.says(s.say(stranger, "/homnay").Text, "chưa được liên kết")

	refused := s.Telegram.Typed(stranger, standin.TeamChat, 0, "/don 500k")
	s.deliver(refused)
	s.hire(stranger, "Mới", staff.Staff)
	s.deliver(refused)

	anonymous := bytes.Replace(s.Telegram.Typed(lan, standin.TeamChat, 0, "/don 500k"), []byte(`"from"`), []byte(`"sender_chat":{"id":-1},"from"`), 1)
	s.says(s.deliver(anonymous), "ẩn danh")
	s.count(`orders`, 0)
}

func TestALateDonMakesNoOrderButAnswersForOneThatItMadeInTime(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	late := func(update standin.TelegramUpdate) string {
		s.deliver(regexp.MustCompile(`"date":\d+`).ReplaceAll(update, fmt.Append(nil, `"date":`, time.Now().Add(-5*time.Minute).Unix())))
		return s.settled().Text
	}
	s.says(late(s.Telegram.Typed(lan, standin.TeamChat, 0, "/don 500k")), "Chưa tạo đơn", "quá muộn")
	s.count(`orders`, 0)

	update := s.Telegram.Typed(lan, standin.TeamChat, 0, "/don 700k")
	s.deliver(update)
	s.settled()
	s.PG.Exec(t, `DELETE FROM tingting.task_queue WHERE kind = 'telegram.reply'`) // as if it had died before it could answer
	s.says(late(update), "700.000đ")
	s.count(`task_queue WHERE kind = 'telegram.reply'`, 1)
	s.count(`orders`, 1)
}

func TestHomnayGivesTodaysTakingsWithoutPrivateMoney(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	s.says(s.say(viewer, "/homnay").Text, "Doanh thu: 0đ")
	s.receive(1, 600_000, s.NewOrder(t, `{"reference":"a","amount":600000}`).Code)
	s.deliver(s.tapped(lan, s.receive(2, 5_000_000, "me gui"), "Tiền riêng"))
	s.receive(3, 50_000, "khong ro")
	s.says(s.say(viewer, "/homnay").Text, "Doanh thu: 650.000đ (2 giao dịch)", ": 1 giao dịch", "/console/review")
}

func TestASignedCodeLinksOneAccount(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	person, err := s.app.Staff.Add(t.Context(), "Hoa", staff.Staff)
	s.check(err)
	start := func(account int64) standin.TelegramUpdate {
		return s.Telegram.Typed(account, fmt.Sprint(account), 0, "/start "+s.app.Staff.LinkCode(person))
	}
	update := start(21)
	s.says(s.deliver(update), "Đã liên kết", "Hoa")
	s.says(s.deliver(update), "Đã liên kết", "Hoa")
	s.says(s.deliver(start(22)), "đã được dùng")
	s.says(s.say(21, "/don 1tr5").Text, "1.500.000đ")
	s.says(s.say(22, "/don 1tr5").Text, "chưa được liên kết")
}

func TestTheBotFollowsAGroupThatBecomesASupergroup(t *testing.T) {
	t.Parallel()
	const supergroup = -1002000000002
	s := newTeam(t, func(r *rig.Rig) {
		r.Settings["TINGTING_TELEGRAM_CHAT_ID"] = "-4001"
		r.Telegram.Join("-4001")
	})
	s.Telegram.Migrate("-4001", supergroup)
	notice := s.receive(1, 600_000, "tien")
	s.deliver(s.tapped(lan, notice, "Bán lẻ"))
	s.says(s.now(notice).Text, "Lan đã ghi")
}
