package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func (s shop) customer(reference string) ledger.Statement {
	s.T.Helper()
	page, err := find.Customers(s.T.Context(), s.Ledger, find.CustomerFilter{Reference: reference, Limit: 2})
	if err != nil || len(page.Customers) != 1 {
		s.T.Fatalf("the customers %s are %+v, %v", reference, page.Customers, err)
	}
	statement, err := s.Customer(s.T.Context(), page.Customers[0].Code)
	s.Check(err)
	return statement
}

const pupils = "Mã HS,Họ tên,SĐT,Học phí,Hạn\nHS1,An,0901234567,500000,10/1/2100\nHS2,Bình,,600000,10/1/2100\nHS3,Chi,,0"

func TestACustomersCodeStandsForTheReferenceInAPeriod(t *testing.T) {
	s := newShop(t)
	if q := s.asks(pupils, none, importer.AskColumn).Questions[0]; q.Answers[0].Value != "$A" {
		t.Errorf("without a period it asks %+v", q)
	}
	january := importer.Choices{Period: "2100-01"}
	if o := s.importsWith(pupils, january, 2, 0, 0); o.Created[0].Order.Reference != "HS1-2100-01" || !strings.Contains(fmt.Sprint(o.Notes), "payment code: 2.") {
		t.Errorf("got %+v, %q", o.Created[0].Order, o.Notes)
	}
	s.importsWith(pupils, january, 0, 0, 2)

	february, later := importer.Choices{Period: "2100-02"}, strings.NewReplacer("0901234567", "", "10/1/", "10/2/").Replace(pupils)
	s.asks(strings.NewReplacer("An", "Bình", "Bình", "An").Replace(later), february, importer.AskUpdate)
	s.importsWith(later, february, 2, 0, 0)
	s.importsWith(later, february, 0, 0, 2)
	if an := s.customer("HS1"); an.Owed != 1_000_000 || len(an.Bills) != 2 || an.Name != "An" || an.Bills[1].Title != "Bill for 02/2100" || an.Bills[1].Customer.Phone != "0901234567" {
		t.Errorf("got %+v", an)
	}
}

func TestAFreeOrCancelledRowMakesNoCustomerAndAnExportNamesNone(t *testing.T) {
	s := newShop(t)
	const list = "Mã đơn,Mã KH,Số tiền,Trạng thái\na,K1,500000\nb,K2,Miễn phí\nc,K3,500000,Đã huỷ"
	s.imports(list, 1, 0, 0)
	if o := s.importWith(list, importer.Options{Choices: importer.Choices{Plan: importer.PlanChoice{Name: "Fee"}}}); !o.Written {
		t.Fatalf("the plans are not written: %+v", o)
	}
	if page, err := find.Customers(t.Context(), s.Ledger, find.CustomerFilter{Limit: 3}); err != nil || len(page.Customers) != 1 {
		t.Errorf("the customers are %+v, %v", page.Customers, err)
	}
	var exported strings.Builder
	s.Check(s.files.Export(&exported, spreadsheet.CSV, s.orders()))
	header, _, _ := strings.Cut(exported.String(), "\r\n")
	s.Want("the header", []string{header}, "\uFEFFreference,title,name,phone,email,amount,deposit,paid,due,ordered,code,owed,payment_status,pay_url,refunded,metadata.Mã KH")
}

func TestOrdersWithTheirOwnReferencesJoinTheirCustomers(t *testing.T) {
	s := newShop(t)
	s.imports("reference,customer,amount\na,Chị Lan,50000", 1, 0, 0)
	if o := s.orders()[0]; o.CustomerCode != "" || o.Customer.Name != "Chị Lan" {
		t.Errorf("a column of names gives %+v", o)
	}
	const family = "reference,customer,name,amount\na,K1,An,50000\nb,K1,Bình,60000\nc,,Chi,70000"
	s.imports(family, 2, 1, 0)
	s.imports(family, 0, 0, 3)
	if k1 := s.customer("K1"); k1.Owed != 110_000 || k1.Name != "An" || s.orders()[1].Customer.Name != "Bình" || s.orders()[2].CustomerCode != "" {
		t.Errorf("got %+v", k1)
	}
	if o := s.importWith("Mã đơn,Mã KH,Số tiền\nd,K1,50000\nd,K2,50000", importer.Options{Choices: addUp}); len(o.Problems) != 1 {
		t.Errorf("one order of two customers gives %v", o.Problems)
	}
}

func TestPlansComeFromTheSameList(t *testing.T) {
	s := newShop(t)
	plan := func(from string) importer.Choices {
		return importer.Choices{Plan: importer.PlanChoice{Name: "Học phí", From: from}}
	}
	plans := func(file string, choices importer.Choices, want string) {
		t.Helper()
		if o := s.importWith(file, importer.Options{Choices: choices}); !o.Written || fmt.Sprint(o.Plans, o.Unchanged, len(o.Warnings)) != want {
			t.Fatalf("got %v %v %v %v %v, want %s", o.Plans, o.Unchanged, o.Warnings, o.Questions, o.Problems, want)
		}
	}
	s.importsWith(pupils, importer.Choices{Period: "2100-01"}, 2, 0, 0)
	s.asks(pupils, plan("2100-01"), importer.AskPeriod)
	s.importWith(pupils, importer.Options{Choices: plan("2100-05"), DryRun: true})
	plans(pupils, plan("2100-02"), "[{HS1 An 500000 from 2100-02, on day 1, due after 9 days} {HS2 Bình 600000 from 2100-02, on day 1, due after 9 days}] 0 0")
	plans(pupils, plan(""), "[] 2 0")
	s.asks(pupils, importer.Choices{Period: "2100-02"}, importer.AskPeriod)

	plans(strings.NewReplacer("500000", "550000", "600000", "Miễn phí").Replace(pupils), plan(""), "[{HS1 An 550000 was 500.000đ} {HS2 Bình 600000 paused}] 0 0")
	plans(strings.Replace(pupils, "500000", "550000", 1), plan(""), "[] 2 1")
	made, err := s.BillPlans(t.Context(), time.Date(2100, 2, 2, 0, 0, 0, 0, time.UTC))
	if an := s.customer("HS1"); err != nil || made != 1 || an.Owed != 1_050_000 || an.Bills[1].DueAt.In(bank.Vietnam).Day() != 10 {
		t.Errorf("%d were made, %v: %+v", made, err, an)
	}

	s.asks("Phòng,Người thuê,Tổng\nP1,Lan,2000000", plan(""), importer.AskColumn)
	if o := s.importWith("Mã đơn,Mã KH,Số tiền\na,,50000", importer.Options{Choices: plan("")}); len(o.Problems) != 1 {
		t.Errorf("a row with no customer gives %v", o.Problems)
	}
	for _, bad := range []importer.PlanChoice{{Name: "?"}, {Name: "a", Day: "32"}, {Name: "a", DueDays: "x"}, {Name: "a", From: "2020-01"}} {
		if _, err := s.files.Import(t.Context(), ledger.ByCommand, s.open(pupils), importer.Options{Choices: importer.Choices{Plan: bad}}); fault.Code(err) != "invalid_plan" {
			t.Errorf("%+v gives %v", bad, err)
		}
	}
}

func TestACustomersReferenceIsOneHoweverItIsWritten(t *testing.T) {
	s := newShop(t)
	const header = "Mã HS,Họ tên,Học phí\n"
	january := importer.Choices{Period: "2100-01"}
	s.importsWith(header+"HS01,An,800000\nđ1-12,Bình,500000\nđ11-2,Chi,500000", january, 3, 0, 0)
	s.importsWith(header+"hs01,An,800000\nĐ1-12,Bình,500000", january, 0, 0, 2)
	s.importsWith(header+"Hs 01,An,800000", importer.Choices{Period: "2100-02"}, 1, 0, 0)
	s.asks(header+"HS04,Em,800000\nhs04,Em,800000", january, importer.AskRepeats)
	s.asks(header+"hs-01,An,800000", importer.Choices{Plan: importer.PlanChoice{Name: "Học phí", From: "2100-02"}}, importer.AskPeriod)
	again, created, err := s.CreateCustomer(t.Context(), ledger.ByAPI, ledger.NewCustomer{Reference: "hs01"})
	if an := s.customer("hS01"); err != nil || created || again.Code != an.Code || an.Reference != "HS01" || an.Owed != 1_600_000 {
		t.Errorf("got %+v, %t, %v", an, created, err)
	}
}

func TestAPlanOfTheSameSumUnderAnotherNameIsDoubted(t *testing.T) {
	s := newShop(t)
	choices := importer.Choices{Plan: importer.PlanChoice{Name: "Học phí"}}
	s.importsWith(pupils, choices, 0, 0, 0)
	choices.Plan.Name = "Tiền học"
	s.asks(pupils, choices, importer.AskPeriod)
	choices.Again = true
	if o := s.importsWith(pupils, choices, 0, 0, 0); !strings.Contains(o.Plans[0].Terms, "Học phí") {
		t.Errorf("the first plan is not named: %v", o.Plans)
	}
}

func TestAPlanWhoseDayHasComeBillsAtOnce(t *testing.T) {
	s := newShop(t)
	o := s.importsWith(pupils, importer.Choices{Plan: importer.PlanChoice{Name: "Học phí", From: string(ledger.MonthOf(time.Now()))}}, 0, 0, 0)
	an := s.customer("HS1")
	if an.Owed != 500_000 || !strings.Contains(fmt.Sprint(o.Notes), "at once: 2.") {
		t.Errorf("An owes %d, and the notes are %q", an.Owed, o.Notes)
	}
	if an, err := s.PutPlan(t.Context(), ledger.ByAPI, an.Code, "Ăn", ledger.PlanChange{Amount: 100_000}); err != nil || an.Owed != 600_000 {
		t.Errorf("An owes %d, %v", an.Owed, err)
	}
}

func TestAnErasedCustomersRowIsWarnedOf(t *testing.T) {
	s := newShop(t)
	s.importsWith(pupils, importer.Choices{Period: "2100-01"}, 2, 0, 0)
	_, err := s.EraseCustomer(t.Context(), ledger.ByAPI, s.customer("HS1").Code)
	s.Check(err)
	for _, choices := range []importer.Choices{{Period: "2100-02"}, {Plan: importer.PlanChoice{Name: "Học phí", From: "2100-03"}}} {
		o := s.importWith(strings.ReplaceAll(pupils, "10/1/", "10/2/"), importer.Options{Choices: choices})
		if len(o.Warnings) != 1 || !strings.Contains(o.Warnings[0].Cause, "was erased") || len(o.Plans) > 1 {
			t.Errorf("%+v warns of %v, and plans %v", choices, o.Warnings, o.Plans)
		}
	}
}
