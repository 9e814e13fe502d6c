package zalobot_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/shared/automation/zalobot"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// month plays March for a shop that has a notice every so often, from 08:00 to 22:00.
func month(every time.Duration) (sent int, longestWait time.Duration) {
	u := zalobot.Usage{Limit: 3000, Now: time.Date(2027, time.March, 1, 0, 0, 0, 0, bank.Vietnam)}
	var waitingSince time.Time
	for start, end := u.Month(); u.Now.Before(end); u.Now = u.Now.Add(time.Minute) {
		if hour := u.Now.Hour(); hour >= 8 && hour < 22 && u.Now.Sub(start)%every == 0 && waitingSince.IsZero() {
			waitingSince = u.Now
		}
		if !waitingSince.IsZero() && u.Wait() == 0 {
			longestWait = max(longestWait, u.Now.Sub(waitingSince))
			u.Sent, u.LastAt, waitingSince = u.Sent+1, u.Now, time.Time{}
		}
	}
	return u.Sent, longestWait
}

func TestTheQuotaLastsABusyShopTheMonthAndDelaysNoQuietOne(t *testing.T) {
	t.Parallel()
	if sent, wait := month(10 * time.Minute); sent != 84*31 || wait > 0 {
		t.Errorf("at 84 notices a day, %d messages went, after up to %v", sent, wait)
	}
	if sent, wait := month(time.Minute); sent > 3000 || wait > 15*time.Minute {
		t.Errorf("at 840 notices a day, %d messages went, after up to %v", sent, wait)
	}
}
