package e2e_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

func TestPeopleAreInvitedAndRemovedByCommand(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Start(t)
	_, path, _ := strings.Cut(strings.TrimSpace(r.MustRun(t, "", "people", "invite", "Lan", "--role", "viewer")), r.URL)
	if page := r.CallWith(t, "", http.MethodGet, path, ""); page.Status != http.StatusOK || !strings.Contains(string(page.Body), "Lan") {
		t.Fatalf("the invitation gives HTTP %d: %s", page.Status, page.Body)
	}
	if listed := r.MustRun(t, "", "people"); !regexp.MustCompile(`2 +Lan +viewer +no +never`).MatchString(listed) {
		t.Error(listed)
	}
	r.MustRun(t, "", "people", "remove", "2")
	if page := r.CallWith(t, "", http.MethodGet, path, ""); page.Status != http.StatusConflict {
		t.Errorf("a removed person's invitation gives HTTP %d", page.Status)
	}
	if output, code := r.Run(t, "", "people", "remove", "1"); code == 0 || !strings.Contains(output, "always an owner") {
		t.Error(code, output)
	}
}
