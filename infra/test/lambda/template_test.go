package lambda_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// inCloudCode returns what a pattern's group matches in the package that knows AWS.
func inCloudCode(t *testing.T, pattern string) (found []string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(rig.Root(t), "shared", "cloud", "*.go"))
	must(t, err)
	for _, file := range files {
		code, err := os.ReadFile(file)
		must(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(code, -1) {
			found = append(found, string(match[1]))
		}
	}
	if len(found) == 0 {
		t.Fatalf("nothing in shared/cloud matches %s", pattern)
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

func TestEveryMainIsAFunctionThatLambdaCanStart(t *testing.T) {
	t.Parallel()
	deployed := readTemplate(t, cloud.Secret{}, "")
	functions := deployed.functions()
	mains, err := os.ReadDir(filepath.Join(rig.Root(t), "functions"))
	must(t, err)
	if len(mains) != len(functions) {
		t.Errorf("%d mains, and %d functions in the template", len(mains), len(functions))
	}
	for _, main := range mains {
		f := functions[main.Name()]
		if f.CodeURI != "dist/"+main.Name() {
			t.Fatalf("the function %s has the code %q", main.Name(), f.CodeURI)
		}
		program, err := os.Stat(filepath.Join(rig.Functions(t), f.CodeURI, f.Handler))
		must(t, err)
		if program.Mode().Perm() != 0o755 {
			t.Errorf("under a strict umask %s is built as %v", main.Name(), program.Mode())
		}
	}
	recipe, err := exec.Command("make", "-n", "-C", rig.Root(t), "functions").Output()
	if err != nil || !strings.Contains(string(recipe), "GOARCH="+deployed.Globals.Function.Architectures[0]) {
		t.Errorf("the functions are built for another machine than the template names: %s, %v", recipe, err)
	}
	for id, r := range deployed.Resources {
		if r.Properties.CodeURI != "" && !r.Metadata.SkipBuild {
			t.Errorf("sam build would fail on %s, whose folder has no source", id)
		}
		if r.Properties.CodeURI != "" && id != "Migrate" && r.DependsOn.Value != "Schema" {
			t.Errorf("%s may be updated before the schema", id)
		}
	}
}

func TestTheTemplateSetsWhatTheCodeReadsAndNoSecret(t *testing.T) {
	t.Parallel()
	read := inCloudCode(t, `(?:Getenv|variable)\("((?:STACK|TINGTING)_\w+)"\)`)
	set := map[string]string{}
	for _, f := range readTemplate(t, cloud.Secret{}, "").functions() {
		maps.Copy(set, f.Environment.Variables)
	}
	for _, name := range read {
		if _, ok := set[name]; !ok {
			t.Errorf("the code reads %s, which the template does not set", name)
		}
	}
	for name := range set {
		_, setting := config.Describe(name)
		if !setting && !slices.Contains(read, name) {
			t.Errorf("the template sets %s, which nothing reads", name)
		}
		if setting && regexp.MustCompile(`(KEY|SECRET|TOKEN|PASSWORD|DATABASE_URL)$`).MatchString(name) {
			t.Errorf("%s belongs in the secret", name)
		}
	}
}

func TestEveryAddressIsRoutedToTheFunctionThatServesIt(t *testing.T) {
	t.Parallel()
	deployed, a := readTemplate(t, cloud.Secret{}, ""), rig.New(t, pgtest.New(t)).App(t, app.Host{})
	handlers := map[string]http.Handler{"webhook": a.Webhooks(), "api": a.API()}
	answer := func(handler http.Handler, method, path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(method, path, strings.NewReader("{}")))
		return w
	}
	var described struct {
		Paths map[string]map[string]yaml.Node
	}
	must(t, yaml.Unmarshal(answer(a.API(), http.MethodGet, "/openapi.yaml").Body.Bytes(), &described))
	routes := append(a.Console.Patterns(), "GET "+a.PayLinks.Path("A1")+"/state")
	for path, methods := range described.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	for _, route := range routes {
		method, path, _ := strings.Cut(regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(route, "1"), " ")
		handler := handlers[deployed.route(method, path)]
		if handler == nil {
			t.Errorf("%s has no function", route)
		} else if got, want := answer(handler, method, path), answer(a.Handler(), method, path); got.Code != want.Code {
			t.Errorf("%s gets %d on AWS, and %d under serve", route, got.Code, want.Code)
		}
	}
	for name, output := range deployed.Outputs {
		if path := output.Value; strings.HasPrefix(path, "/") && answer(a.Handler(), http.MethodPost, path).Code == http.StatusNotFound {
			t.Errorf("the output %s leads nowhere", name)
		}
	}
}

func TestTheHourlyRunsShareAMinuteAndRefreshIsNeverRetried(t *testing.T) {
	t.Parallel()
	functions := readTemplate(t, cloud.Secret{}, "").functions()
	hourly := functions["refresh"].Events["Hourly"].Properties.ScheduleExpression
	if !regexp.MustCompile(`^cron\([1-5]?\d \* \* \* \? \*\)$`).MatchString(hourly) {
		t.Errorf("%q is not once an hour", hourly)
	}
	for name, f := range functions {
		for _, event := range f.Events {
			if event.Properties.ScheduleExpression != hourly {
				t.Errorf("%s runs at %s, and wakes the database by itself", name, event.Properties.ScheduleExpression)
			}
		}
	}
	if retries := functions["refresh"].EventInvokeConfig.Retries; retries == nil || *retries != 0 {
		t.Error("Lambda would retry a refresh")
	}
}

func TestPayPagesAndEachKindOfWebhookHaveAThrottleOfTheirOwn(t *testing.T) {
	t.Parallel()
	deployed := readTemplate(t, cloud.Secret{}, "")
	stage := deployed.Resources["Stage"]
	var after []string
	must(t, stage.DependsOn.Decode(&after))
	var keys []string
	for _, route := range after { // a throttle for a route that is not made yet fails the stack
		keys = append(keys, deployed.Resources[route].Properties.RouteKey)
	}
	throttled := slices.Sorted(maps.Keys(stage.Properties.RouteSettings))
	if slices.Sort(keys); !slices.Equal(keys, throttled) || !slices.Contains(throttled, "ANY /pay/{page+}") || !slices.Contains(throttled, "ANY /webhooks/in/{name+}") {
		t.Errorf("the stage throttles %v, and waits for %v", throttled, keys)
	}
}
