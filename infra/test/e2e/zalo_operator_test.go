package e2e_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/token"
)

func (s zaloShop) refuseRefreshes() {
	s.Zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if r.URL.Path != standin.ZaloTokenPath {
			zalo.ServeHTTP(w, r)
			return
		}
		_, _ = io.WriteString(w, `{"error":-14014,"error_name":"Invalid `+r.FormValue("refresh_token")+`"}`)
	})
}

func TestOperatorSeesAcknowledgesAndRetriesAHeldChain(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	s.refuseRefreshes()
	s.say(1, "", "run refresh", "-14014")
	s.say(0, "", "status", zaloOA+"  held", "on hold")
	s.say(0, "", "zalo events", "dead", "Invalid [masked]")
	s.say(0, "", "alerts", "1    Zalo OA "+zaloOA, "(sent ", "tingting zalo retry "+zaloOA)
	s.say(0, "", "alerts ack 1")
	s.say(1, "", "alerts ack 2", "no alert 2")
	s.say(0, "", "status", zaloOA+"  held", "on hold") // acknowledging fixes nothing

	s.say(1, "", "zalo retry "+zaloOA, "tingting zalo connect")
	s.Zalo.Intercept(nil)
	s.say(0, "", "zalo retry "+zaloOA, "has a new token")
	s.wantLiveTokenStored()
}

func TestDeadLetterWakesTheServersAlert(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	// The refresh waits until the run of alert at start-up has sent something else.
	s.PG.Exec(t, `INSERT INTO tingting.zalo_token_events (oa_id, status) VALUES ('1', 'dead')`)
	s.PG.Exec(t, `UPDATE tingting.zalo_oa_token SET lock_owner = 'test', lock_until = now() + interval '1 hour'`)
	s.Settings["TINGTING_REFRESH_EVERY"] = "4s"
	s.refuseRefreshes()
	s.Start(t)
	pgtest.Eventually(t, "alert has run once", func() bool { return strings.Contains(s.Telegram.Transcript(), "Zalo OA 1:") })
	s.PG.Exec(t, `UPDATE tingting.zalo_oa_token SET lock_owner = NULL`)
	pgtest.Eventually(t, "the hold is reported", func() bool { return strings.Contains(s.Telegram.Transcript(), "on hold") })
}

func TestChainMovesOutAndBackThroughFilesAsWindowsSavesThem(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	for i, encoder := range []*encoding.Encoder{
		unicode.UTF8BOM.NewEncoder(), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder(),
	} {
		printed, err := s.Command(t, "zalo", "export", zaloOA).Output()
		var handover token.Handover
		if err := errors.Join(err, json.Unmarshal(printed, &handover)); err != nil {
			t.Fatal(err)
		}
		s.say(0, "", "run refresh")
		s.say(0, "", "status", "exported")
		s.say(1, string(printed)+string(printed), "zalo import "+zaloOA, "refresh token alone")

		file, _ := encoder.String([]string{handover.RefreshToken, string(printed)}[i] + "\r\n")
		s.say(0, file, "zalo import "+zaloOA, "is connected")
		s.wantLiveTokenStored()
	}
	s.say(1, "", "zalo import "+zaloOA, "is empty")
	s.say(1, strings.Repeat("x", 20_000), "zalo import "+zaloOA, "16 KiB")
	s.say(1, s.Zalo.Mint("77").Refresh, "zalo import "+zaloOA, "belongs to OA 77")
	s.wantLiveTokenStored()
}

func TestWrongEncryptionKeyIsAClearErrorAndAnAlert(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	right := s.Settings["TINGTING_ENCRYPTION_KEY"]
	s.Settings["TINGTING_ENCRYPTION_KEY"] = seal.NewKey().Base64()
	s.say(1, "", "run refresh", "another TINGTING_ENCRYPTION_KEY")
	s.say(1, "", "zalo forget "+zaloOA, "--yes")
	if told := s.Telegram.Transcript(); !strings.Contains(told, "wrong encryption key") {
		t.Errorf("Telegram got: %s", told)
	}
	s.Settings["TINGTING_ENCRYPTION_KEY"] = right
	s.say(0, "", "run refresh", "rotated")
	s.wantLiveTokenStored()
}
