package e2e_test

import (
	"encoding/hex"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/web/api"
)

func TestNoTokenOrKeyReachesALogAMessageOrADump(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_REFRESH_EVERY"] = "1ms"
	printed := r.MustRun(t, r.Zalo.Mint("1").Refresh, "zalo", "import", "1")
	printed += r.MustRun(t, "", "run", "refresh")

	// Every service now fails in the way that is most likely to carry a secret back.
	r.Zalo.Intercept(func(w http.ResponseWriter, request *http.Request, zalo http.Handler) {
		if request.URL.Path != standin.ZaloTokenPath {
			zalo.ServeHTTP(w, request)
			return
		}
		_, _ = w.Write([]byte(`{"error":-14014,"error_name":"Invalid ` + request.FormValue("refresh_token") + ` ` + request.Header.Get("secret_key") + `"}`))
	})
	r.Telegram.FailAlways(standin.Mishap{Reset: true})
	r.Shop.FailAlways(standin.Mishap{Status: 500, Body: "bad signature for " + r.Settings["TINGTING_FORWARD_SECRET"]})
	r.Serve(t)
	r.Pay(t, standin.Payment{ID: 1, Amount: 500, Memo: r.NewOrder(t, `{"reference":"a","amount":500}`).Code})
	r.CallWith(t, r.Settings["TINGTING_ZALO_READ_KEY"], "GET", "/v1/orders/A1", "")
	pgtest.Eventually(t, "each service's failure is stored", func() bool {
		return r.PG.Int(t, `SELECT count(DISTINCT kind) FROM tingting.task_queue WHERE errors IS NOT NULL`) == 2 &&
			r.PG.Int(t, `SELECT count(*) FROM tingting.zalo_token_events WHERE status = 'dead'`) > 0
	})
	r.Telegram.Recover()
	for _, command := range [][]string{{"run", "alert"}, {"status"}, {"tasks", "list"}, {"alerts"}} {
		output, _ := r.Run(t, "", command...)
		printed += output
	}
	dump, err := exec.Command(pgtest.Program(t, "pg_dump"), r.PG.URL).Output()
	if err != nil || !strings.Contains(string(dump), "-14014") {
		t.Fatalf("the dump lacks the dead letter: %v", err)
	}

	settings, err := config.From(r.Settings)
	if err != nil {
		t.Fatal(err)
	}
	for place, text := range map[string]string{"log": r.Log.String(), "terminal": printed, "chat": r.Telegram.Transcript(), "dump": string(dump)} {
		for _, secret := range append(settings.Secrets(), r.Zalo.Issued()...) {
			if strings.Contains(text, secret) || strings.Contains(text, hex.EncodeToString([]byte(secret))) {
				t.Errorf("the %s holds %s", place, secret)
			}
		}
	}
}

func TestRequestWithoutItsOwnKeyNeverReachesTheDatabase(t *testing.T) {
	t.Parallel()
	database, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	var connections atomic.Int32
	go func() {
		for conn, err := database.Accept(); err == nil; conn, err = database.Accept() {
			connections.Add(1)
			conn.Close()
		}
	}()
	r := rig.New(t, &pgtest.Database{URL: "postgres://shop@" + database.Addr().String() + "/shop"})
	server := httptest.NewServer(r.App(t, app.Host{}).Handler())
	defer server.Close()
	r.URL = server.URL

	routes := api.New(api.Options{}).Patterns()
	routes = append(routes, "POST /webhooks/sepay", "POST /webhooks/casso", "POST /webhooks/payos", "GET /console", "GET /pay/A1/forged")
	for _, route := range routes {
		method, path, _ := strings.Cut(regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "1"), " ")
		anothers := "TINGTING_ZALO_READ_KEY"
		if strings.HasPrefix(path, "/v1/zalo/") {
			anothers = "TINGTING_API_KEY"
		}
		for _, key := range []string{"", r.Settings[anothers], r.Settings["TINGTING_ADMIN_PASSWORD"]} {
			reply := r.CallWith(t, key, method, path, "{}")
			if guarded := strings.HasPrefix(path, "/v1/") || strings.HasPrefix(path, "/webhooks/"); guarded && reply.Status != http.StatusUnauthorized {
				t.Errorf("%s answered %d", route, reply.Status)
			}
			if connections.Load() > 0 {
				t.Fatalf("%s reached the database", route)
			}
		}
	}
	if reply := r.Call(t, "GET", "/v1/orders/A1", ""); reply.Status != http.StatusServiceUnavailable || connections.Load() == 0 {
		t.Errorf("with the key: HTTP %d after %d connections", reply.Status, connections.Load())
	}
}
