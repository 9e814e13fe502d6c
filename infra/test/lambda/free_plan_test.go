package lambda_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

// freeTier answers GetAccountPlanState, which moto does not know.
func (a *account) freeTier(w http.ResponseWriter, c call) {
	_, operation, _ := strings.Cut(c.Header.Get("X-Amz-Target"), ".")
	switch {
	case !a.allows(w, c, "freetier:"+operation, "*"):
	case a.freePlanEnds.IsZero():
		fmt.Fprintf(w, `{"accountId":%q,"accountPlanType":"PAID","accountPlanStatus":"ACTIVE"}`, accountID)
	default:
		fmt.Fprintf(w, `{"accountId":%q,"accountPlanType":"FREE","accountPlanStatus":"ACTIVE",
			"accountPlanRemainingCredits":{"amount":97.4,"unit":"USD"},"accountPlanExpirationDate":%q}`, accountID, a.freePlanEnds.UTC().Format(time.RFC3339))
	}
}

func (s *stack) freePlanEnding(t *testing.T) {
	const warning = "AWS will close"
	s.aws.with(func() { s.aws.freePlanEnds = time.Now().AddDate(0, 0, 40) })
	must(t, s.hourly("alert"))
	s.aws.with(func() {
		if mail := strings.Join(s.aws.mail, "\n"); !strings.Contains(mail, warning) || !strings.Contains(s.Telegram.Transcript(), warning) {
			t.Errorf("e-mail: %s\nTelegram: %s", mail, s.Telegram.Transcript())
		}
		s.aws.freePlanEnds = time.Time{}
	})
	must(t, s.hourly("alert"))
	if open := s.PG.Int(t, `SELECT count(*) FROM tingting.alerts WHERE key = 'aws:free-plan' AND resolved_at IS NULL`); open != 0 {
		t.Error("the alert outlives the upgrade")
	}
}
