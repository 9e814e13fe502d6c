package browser_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

func TestACustomerIsBilledOnAPhoneAndTheirLinkSeesTheMoneyCome(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"], r.Settings["TINGTING_SHOP_NAME"] = *language, "Trung tâm Ánh Dương"
	a := r.Start(t)
	b := newTab(t)
	b.open(r.URL + "/console/customers")
	b.login(a.Settings.AdminPassword)
	b.inspect("customers-empty")
	b.follow(".empty .button")
	b.fill("[name=name]", "Nguyễn Thị Thanh Hương")
	b.fill("[name=phone]", "0901234567")
	b.fill("[name=customer_reference]", "HS017")
	b.inspect("customers-new")
	b.follow("#new-customer button")
	code := r.PG.Strings(t, `SELECT code FROM tingting.customers`)[0]
	page := r.URL + "/console/customers/" + code

	b.follow("#add-plan")
	b.fill("[name=plan_name]", "Học phí bé An")
	b.fill("[name=plan_amount]", "800k")
	eval[string](b, `document.querySelector('[name=plan_from]').value = '`+time.Now().AddDate(0, 0, -35).Format("2006-01")+`'`)
	b.follow("#plan button")
	b.inspect("customers-plan")
	b.tap(".tick")
	b.follow("#plan button")
	b.inspect("customers-one")

	r.Pay(t, standin.Payment{ID: 1, Amount: 300_000, Memo: "hoc phi 0901234567", At: time.Now()})
	r.Settle(t)
	for name, path := range map[string]string{"list": "customers", "order": "orders/new?q=huong", "review": "review"} {
		b.open(r.URL + "/console/" + path)
		b.inspect("customers-" + name)
	}
	b.open(page)
	b.follow("#pay-link")
	b.inspect("customers-link")
	r.Pay(t, standin.Payment{ID: 2, Amount: 3_000_000, Memo: code, At: time.Now()})
	b.await(`document.querySelector('#settled') !== null`)
	b.inspect("customers-link-paid")

	b.open(page)
	b.tap("#move summary")
	b.inspect("customers-credit")
	b.follow("#move a")
	b.inspect("customers-transaction")
}
