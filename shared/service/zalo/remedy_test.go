package zalo_test

import (
	"testing"

	"github.com/tingting/tingting/shared/service/zalo"
)

func TestOnlyAnErrorThatZaloLeavesOpenIsUnclear(t *testing.T) {
	t.Parallel()
	for want, codes := range map[zalo.Remedy][]int{
		zalo.Unclear:      {-100, -99999},
		zalo.FixSetUp:     {-102, -105, -1381},
		zalo.BadRecipient: {-114, -119},
		zalo.BadMessage:   {-106, -113, -148, -149, -150, -151, -152, -153, -1123, -1202},
	} {
		for _, code := range codes {
			if got := zalo.RemedyFor(&zalo.Failure{Class: zalo.Refused, Code: code}); got != want {
				t.Errorf("%d has the remedy %d, want %d", code, got, want)
			}
		}
	}
}
