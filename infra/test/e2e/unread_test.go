package e2e_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
)

func TestCommandsUseTheSavedSettingsAndDrainNothingWithoutThem(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	chat := without(r, "TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID", "TELEGRAM_ALERT_CHAT_ID", "LANGUAGE")
	chat["LANGUAGE"] = "en"
	save(t, r.App(t, app.Host{}), chat)
	sample := r.MustRun(t, "", "orders", "sample")
	if header, _, _ := strings.Cut(sample, "\n"); !strings.Contains(strings.ToLower(header), "amount") {
		t.Errorf("the sample is not in the saved language: %s", header)
	}

	r.PG.Exec(t, `SELECT tingting.enqueue('telegram.send', '{"text":"waits"}')`)
	const tasks = `SELECT string_agg(t::text, ' ' ORDER BY id) FROM tingting.task_queue t`
	before := r.PG.Strings(t, tasks)[0]
	r.Settings["TINGTING_ENCRYPTION_KEY"] = seal.NewKey().Base64()
	for _, command := range []string{"orders import -", "reconcile"} {
		output, code := r.Run(t, sample, strings.Fields(command)...)
		if code != 1 || !strings.Contains(output, "nothing was changed: the saved settings") || r.PG.Strings(t, tasks)[0] != before {
			t.Errorf("%s: exit %d, with the tasks %v:\n%s", command, code, r.PG.Strings(t, tasks), output)
		}
	}
}

func TestACommandDoesNotTakeItsOwnFolderForTheStoreOfAStackThatItCannotSee(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	for secret, wantCode := range map[string]int{`{"TINGTING_STACK":"shop"}`: 1, `{}`: 0} {
		aws := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Amz-Target") != "secretsmanager.GetSecretValue" {
				w.Header().Set("X-Amzn-Errortype", "AccessDeniedException")
				w.WriteHeader(http.StatusForbidden)
			}
			_ = json.NewEncoder(w).Encode(map[string]string{"SecretString": secret})
		}))
		defer aws.Close()
		maps.Copy(r.Settings, config.Values{
			"TINGTING_SECRET_ID": "shop/settings", "AWS_ENDPOINT_URL": aws.URL,
			"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true",
		})
		if output, code := r.Run(t, "", "backup", "list"); code != wantCode || !strings.Contains(output, "AccessDenied") {
			t.Errorf("with the secret %s: exit %d:\n%s", secret, code, output)
		}
	}
}
