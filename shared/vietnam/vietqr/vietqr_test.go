package vietqr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/banktest"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

func TestAnOrdersPayloadCarriesPayeeAmountAndMemo(t *testing.T) {
	t.Parallel()
	payee, err := vietqr.NewPayee("vietinbank", " 0000 111 122 ", "sevqr ")
	if err != nil {
		t.Fatal(err)
	}
	// The checksum is that of Python's binascii.crc_hqx.
	const want = "00020101021238540010A00000072701240006970415011000001111220208QRIBFTTA" +
		"5303704540715000005802VN62140810SEVQR DH126304C769"
	if got, err := payee.Payload(1_500_000, "DH12"); got != want || err != nil {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
	for _, amount := range []int64{-1, bank.MaxAmount + 1} {
		if got, err := payee.Payload(amount, "DH12"); err == nil {
			t.Errorf("the amount %d gives %s", amount, got)
		}
	}
}

func TestAMemoIsRefusedRatherThanCut(t *testing.T) {
	t.Parallel()
	payee := vietqr.Payee{BIN: "970415", Account: "0000111122", MemoPrefix: "SEVQR"}
	fits := "DH" + strings.Repeat("1", 17)
	if got, err := payee.Memo(fits); got != "SEVQR "+fits || err != nil {
		t.Errorf("25 characters give %q, %v", got, err)
	}
	if _, err := payee.Payload(1000, fits+"1"); err == nil || !strings.Contains(err.Error(), "shorten the code by 1") {
		t.Errorf("26 characters fail with %v", err)
	}
}

func TestBanksAreKnownByTheirCommonNames(t *testing.T) {
	t.Parallel()
	for want, names := range map[string][]string{
		"970422 MBBank":      {"MB", "mb bank", "MBB", "Ngân hàng Quân đội", " 970422 "},
		"970436 Vietcombank": {"VCB", "VIETCOMBANK", "Vietcom Bank"},
		"970433 VietBank":    {"vietbank"},
		"970427 VietABank":   {"Việt Á"},
		"963369 Liobank":     {"Lio", "liobank"},
		"970400 SaigonBank":  {"Saigonbank", "Sài Gòn Bank", "Ngân hàng TMCP Sài Gòn Công Thương"},
		"970429 SCB":         {"SCB"},
		"546034 CAKE":        {"cake"},
		"970499 970499":      {"970499"},
	} {
		for _, name := range names {
			if payee, err := vietqr.NewPayee(name, "0000111122", ""); payee.BIN+" "+payee.BankName != want {
				t.Errorf("%q gives %+v, %v; want %s", name, payee, err, want)
			}
		}
	}
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	t.Parallel()
	for settings, cause := range map[[3]string]string{
		{"Vietcom Bnak", "1", ""}:            "not a known bank",
		{"Ngân hàng Sài Gòn", "1", ""}:       "SCB or SaigonBank",
		{"ngan hang TMCP Sai Gon", "1", ""}:  "SCB or SaigonBank",
		{"BVB", "1", ""}:                     "BVBank or BaoViet",
		{"MoMo", "PSP000000000000001", ""}:   "MoMo wallet",
		{"971025", "0901234567", ""}:         "MoMo wallet",
		{"BVBank", "99mm00000M00000001", ""}: "MoMo wallet",
		{"", "1", ""}:                        "not a known bank",
		{"97042", "1", ""}:                   "six-digit BIN",
		{"MB", "", ""}:                       "account number",
		{"MB", "1.11122E+11", ""}:            "account number",
		{"MB", strings.Repeat("1", 20), ""}:  "1 to 19",
		{"MB", "1", "thanh toán đơn hàng"}:   "at most 15",
	} {
		if _, err := vietqr.NewPayee(settings[0], settings[1], settings[2]); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q fails with %v, want %q", settings, err, cause)
		}
	}
}

func TestPublishedCodesRebuild(t *testing.T) {
	t.Parallel()
	type vector struct {
		Name, Expect, QR string
		Input            struct {
			vietqr.Request
			Init, Service string
		}
	}
	for _, v := range banktest.Vectors[vector](t, "vietqr.json") {
		request := v.Input.Request
		request.SingleUse, request.Card = v.Input.Init == "12", v.Input.Service == "QRIBFTTC"
		got, err := request.Payload()
		crcAt := len(v.QR) - 4
		same := got == v.QR[:crcAt]+strings.ToUpper(v.QR[crcAt:])
		if err != nil || same != strings.HasPrefix(v.Expect, "build") {
			t.Errorf("%s (%s):\ngot  %s, %v\nfile %s", v.Name, v.Expect, got, err, v.QR)
		}
	}
}

func TestTheQRKeepsTheAccountsLetterCase(t *testing.T) {
	t.Parallel()
	payee, err := vietqr.NewPayee("MB", "VQRQ0001abcde", "")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := payee.Payload(1000, "DH12"); !strings.Contains(got, "0113VQRQ0001abcde") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAListOfAccountsIsReadOrItsFaultNamed(t *testing.T) {
	t.Parallel()
	want := []vietqr.Payee{
		{BIN: "970436", BankName: "Vietcombank", Account: "0011223344"},
		{BIN: "970415", BankName: "VietinBank", Account: "1000", MemoPrefix: "SEVQR"},
	}
	for _, text := range []string{"VCB:0011223344,ICB:1000:SEVQR", " vietcombank : 0011 223 344 ;\n ICB:1000: sevqr, "} {
		if got, err := vietqr.ParsePayees(text); !slices.Equal(got, want) || err != nil {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
	if got, err := vietqr.ParsePayees(" "); got != nil || err != nil {
		t.Errorf("no list gives %+v, %v", got, err)
	}
	for text, cause := range map[string]string{
		"0011223344":        "is not BANK:ACCOUNT",
		"VCB:0011 ICB:1000": "put a comma",
		"VCB:1:A:B":         "is not BANK:ACCOUNT",
		"VCB:1,Nobank:2":    `"Nobank:2": "Nobank" is not a known bank`,
		"VCB:":              "account number",
		"VCB:1a,MB:1A":      "listed twice",
	} {
		if _, err := vietqr.ParsePayees(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q fails with %v, want %q", text, err, cause)
		}
	}
}
