package importer_test

import (
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/importer"
)

func TestAPhoneNumberIsNoAmountHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	for _, phone := range []string{"0912345678", "84901234567", "+84901234567", "090 123 4567", "02838123456"} {
		if amount, err := importer.ReadAmount(phone); fault.Code(err) != "amount_phone" {
			t.Errorf("%s gave %d, %v", phone, amount, err)
		}
	}
	for text, want := range map[string]int64{"912345678": 912_345_678, "12000000000": 12_000_000_000, "0150000": 150_000} {
		if amount, err := importer.ReadAmount(text); amount != want {
			t.Errorf("%s gave %d, %v", text, amount, err)
		}
	}
}
