package bank_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestMomentsAreReadInVietnamWithTheDayFirst(t *testing.T) {
	t.Parallel()
	for want, spellings := range map[string][]string{
		"2027-03-05 09:00:00": {"2027-03-05", "5/3/2027", " 05/03/2027 ", "5-3-2027", "05.03.2027", "2027/3/5", "5/3/27", "5/3/2027 9h"},
		"2027-03-05 14:30:00": {
			"2027-03-05T14:30:00+07:00", "2027-03-05T07:30:00.123Z", "2027-03-05T07:30Z", "2027-03-05 07:30:00+00", "2027-03-05T14:30", "2027-03-05 14:30:00",
			"5/3/2027 14:30", "5/3/2027, 14:30", "14:30 5/3/2027", "5/3/2027 14h30", "5/3/2027 2:30 pm", "05/03/2027 2:30:00 CH",
		},
		"2027-03-05 00:00:00": {"2027-03-05T00:00:00+07:00", "5/3/2027 0:00", "5/3/2027 12:00 AM"},
	} {
		for _, text := range spellings {
			if got, err := bank.ParseMoment(text); got.Format(time.DateTime) != want || err != nil {
				t.Errorf("%q is read as %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for _, text := range []string{"", "mai", "5/3", "3/25/2027", "30/2/2027", "27-03-05", "5/3/2027 24:00", "5/3/2027 14", "9h 5/3/2027 10h", "0001-01-01T00:00:00Z", "46451"} {
		if got, err := bank.ParseMoment(text); fault.Code(err) != "time_unreadable" {
			t.Errorf("%q is read as %v, %v", text, got, err)
		}
	}
}
