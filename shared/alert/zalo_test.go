package alert_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/token"
)

func (s *shop) addOA(state token.State, left time.Duration) {
	s.Exec(s.t, `
		INSERT INTO tingting.zalo_oa_token (oa_id, name, access_token, refresh_token, access_expires_at, connected_at, updated_at, state, doubt_since)
		VALUES ('42', 'Tiệm bánh', $1, $1, now() + $2::interval, now(), now(), $3, CASE WHEN $3 = 'doubt' THEN now() END)`,
		seal.NewKey().Seal("token"), left, state)
}

func (s *shop) addDeadLetter(cause token.Cause, code int) {
	s.Exec(s.t, `
		INSERT INTO tingting.zalo_token_events (oa_id, status, cause, zalo_code, detail, generation)
		VALUES ('42', 'dead', $1, $2, 'what Zalo said', 1)`, cause, code)
}

func TestDeadLetterAlertNamesTheOATheCauseTheTimeLeftAndTheNextStep(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		state        token.State
		cause        token.Cause
		code         int
		vi, en, step string
	}{
		"not sent":      {token.Active, token.CauseNotSent, 0, "gửi được tin trong 18 giờ", "another 18 h", "`tingting run refresh`"},
		"store failing": {token.Active, token.CauseNotWithdrawn, 0, "hoãn gia hạn", "the renewal waits", "S3"},
		"refused":       {token.Held, token.CauseRefused, -14014, "gửi được tin trong 18 giờ", "another 18 h", "`tingting zalo retry 42`"},
		"wrong secret":  {token.Held, token.CauseRefused, -14004, "zalo retry 42", "zalo retry 42", "TINGTING_ZALO_APP_SECRET"},
		"no answer":     {token.InDoubt, token.CauseNoAnswer, 0, "có thể đã mất", "may be broken", "`tingting zalo connect`"},
		"lease ran out": {token.InDoubt, token.CauseLeaseExpired, 0, "giữa chừng", "half way", "`tingting zalo connect`"},
		"lost":          {token.Lost, token.CauseChainLost, -216, "không gửi được tin", "cannot send", "`tingting zalo connect`"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			s.addOA(c.state, 18*time.Hour+30*time.Minute)
			s.addDeadLetter(c.cause, c.code)
			s.expect("Zalo OA 42 (Tiệm bánh)", "what Zalo said", c.en, c.step)
			s.opts.Language = "vi"
			s.pass(6 * time.Hour)
			s.expect("Zalo OA 42 (Tiệm bánh)", "what Zalo said", c.vi, c.step)
		})
	}
}

func TestHourlyRepeatOfAFailureIsNoNewsButAWorseOneIs(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.addOA(token.Active, 18*time.Hour)
	s.addDeadLetter(token.CauseNotSent, 0)
	s.expect("could not be reached")
	s.addDeadLetter(token.CauseNotSent, 0)
	s.expect()
	s.addDeadLetter(token.CauseRefused, -14014)
	s.expect("refused to renew")
}

func TestAnAcknowledgedOutageIsQuietUntilItEndsAndAnotherBegins(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.addOA(token.Active, 18*time.Hour)
	s.addDeadLetter(token.CauseNotSent, 0)
	s.addDeadLetter(token.CauseNotSent, 0)
	s.expect("could not be reached")
	s.acknowledge()
	if open := s.Int(t, `SELECT count(*) FROM tingting.zalo_token_events WHERE handled_at IS NULL`); open != 0 {
		t.Errorf("%d dead letters are unhandled", open)
	}
	s.expect()
	s.addDeadLetter(token.CauseNotSent, 0)
	s.pass(7 * time.Hour)
	s.expect()

	s.Exec(t, `UPDATE tingting.zalo_oa_token SET generation = 2`)
	s.addDeadLetter(token.CauseNotSent, 0)
	s.Exec(t, `UPDATE tingting.zalo_token_events SET generation = 2 WHERE id = 4`)
	s.expect("could not be reached")
}

func TestAnAcknowledgedLossStaysOpenUntilTheOAIsReconnected(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.addOA(token.Lost, 18*time.Hour)
	s.addDeadLetter(token.CauseChainLost, -216)
	s.acknowledge()
	if open, err := s.watcher().List(t.Context()); err != nil || len(open) != 1 || open[0].AcknowledgedAt == nil {
		t.Fatal(open, err)
	}
	s.Exec(t, `UPDATE tingting.zalo_oa_token SET generation = 2, state = 'active'`)
	if open, err := s.watcher().List(t.Context()); err != nil || len(open) != 0 {
		t.Error(open, err)
	}
}

func TestDeadLetterAboutAnOlderPairRaisesNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.addOA(token.Active, 18*time.Hour)
	s.addDeadLetter(token.CauseRefused, -14014)
	s.Exec(t, `UPDATE tingting.zalo_oa_token SET generation = 2`)
	s.expect()
}

func TestTokenNearItsEndIsReportedAndAgainWhenItEnds(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.addOA(token.Held, 2*time.Hour+30*time.Minute)
	s.expect("about to expire", "another 2 h", "tingting zalo retry 42")
	s.acknowledge()
	s.Exec(t, `UPDATE tingting.zalo_oa_token SET access_expires_at = now()`)
	s.expect("has expired")
	s.Exec(t, `UPDATE tingting.zalo_oa_token SET state = 'exported'`)
	s.pass(6 * time.Hour)
	s.expect()
}

func TestWrongEncryptionKeyIsReported(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.addOA(token.Active, 18*time.Hour)
	s.opts.Tokens = token.New(token.Options{DB: s.DB, Key: seal.NewKey()})
	s.expect("wrong encryption key", "TINGTING_OLD_ENCRYPTION_KEY")
}
