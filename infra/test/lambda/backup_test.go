package lambda_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/backup"
)

func (s *stack) backingUp(t *testing.T) {
	for day := range 8 {
		must(t, s.admin.Store().Put(t.Context(), fmt.Sprintf("backup/tingting-2021-03-0%d-000700.000-0a0b0c0d.backup", 1+day), nil))
	}
	s.PG.Exec(t, `UPDATE tingting.migrations SET tstamp = '2019-01-01'`) // so that they are this database's
	large := make([]byte, 7<<20)                                         // more than a function can answer with
	rand.Read(large)
	s.PG.Exec(t, `INSERT INTO tingting.import_layouts (headers, choices) VALUES ('large', to_jsonb(encode($1::bytea, 'base64')))`, large)
	s.PG.Exec(t, `SELECT tingting.enqueue('telegram.send', '{"text": "left to the next drainer"}')`)
	for range 2 {
		must(t, s.run("drain-queue", s.template.functions()["drain-queue"].Events["Backup"].Properties.Input))
	}
	if kept := s.inBucket("backup/"); len(kept) != 7+1 || s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE payload::text ~ 'left to' AND attempts = 0`) != 1 {
		t.Fatalf("the bucket has %v, or the backup's invocation did other work", kept)
	}

	jar, err := cookiejar.New(nil)
	must(t, err)
	owner := &http.Client{Jar: jar}
	download, err := owner.PostForm(s.URL+"/console/login", url.Values{"password": {s.Settings["TINGTING_ADMIN_PASSWORD"]}, "next": {"/console/backups/latest"}})
	must(t, err)
	defer download.Body.Close()
	if link := download.Request.URL.Query(); link.Get("X-Amz-Expires") != "300" || download.ContentLength < int64(len(large)) {
		t.Fatalf("HTTP %d with %d bytes from %s", download.StatusCode, download.ContentLength, download.Request.URL)
	}
	elsewhere := s.App(t, app.Host{}).Backups()
	elsewhere.DB = pgtest.Empty(t).DB
	if done, err := elsewhere.Restore(t.Context(), download.Body); err != nil || done.Rows["transactions"] != s.PG.Int(t, `SELECT count(*) FROM tingting.transactions`) {
		t.Errorf("restored %v, %v", done.Rows, err)
	}
}

func (s *stack) afterARestore(t *testing.T) {
	s.takeWakes()
	must(t, backup.Declare(t.Context(), s.PG.DB))
	must(t, s.run("drain-queue", "{}"))
	if woken := s.runWakes(); !slices.Contains(woken, "refresh") || !slices.Contains(woken, "alert") {
		t.Errorf("woken: %v", woken)
	}
}

func TestAShopWhoseDatabaseIsLostIsRestoredFromAnEmptyCloudShell(t *testing.T) {
	t.Parallel()
	d := emptyDesk(t, pgtest.New(t))
	shell := d.shell()
	shell.run(1, "restore latest", "", "none was found on AWS", "--recovery-key")
	shell.run(0, "setup --language en --where aws --email owner@example.com --stack "+stackName+" --database "+d.line.URL, "")
	d.PG.Exec(t, `INSERT INTO tingting.import_layouts (headers, choices) VALUES ('kept', '{}')`)
	shell.forget()
	shell.run(0, "backup", "", "Found the shop", "Backed up as")

	d.line.Cut(1000)
	shell.forget()
	shell.variables = []string{"AWS_REGION=us-east-1"}
	next := pgtest.Empty(t)
	shell.run(0, "restore latest --into "+next.URL, "", "Restored the backup", "setup --set DATABASE_URL=")
	d.takeWakes()
	shell.run(0, "setup --set DATABASE_URL="+next.URL, "", "the shop is running")
	if d.current()["TINGTING_DATABASE_URL"] != next.URL || next.Int(t, `SELECT count(*) FROM tingting.import_layouts`) != 1 {
		t.Error("the shop does not run on what was restored")
	}
	if woken := d.takeWakes(); !slices.Contains(woken, "drain-queue") {
		t.Errorf("nothing starts the recovery: %v were woken", woken)
	}
	shell.run(0, "rules resume", "", "go on")
}
