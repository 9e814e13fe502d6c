// Package lambda_test deploys template.yaml on this machine: the built functions
// under AWS's Lambda emulator, secrets and e-mail in moto, and stand-ins for the
// HTTP API, IAM, async invokes and schedules that take their set-up from the template.
package lambda_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
)

const oaID = "2000000000000000002"

// stack is one shop on AWS. Its rig's URL is the HTTP API.
type stack struct {
	*rig.Rig
	t         *testing.T
	aws       *account
	awsURL    string
	secrets   *secretsmanager.Client
	secretARN string
	line      *line
	template  template
	functions map[string]*emulator
}

// newStack is an account with nothing in it. Change Settings before start.
func newStack(t *testing.T, pg *pgtest.Database) *stack {
	s := &stack{Rig: rig.New(t, pg), t: t, aws: startAccount(t), functions: map[string]*emulator{}}
	s.Settings["TINGTING_LANGUAGE"] = "en"
	s.awsURL, s.URL, s.line = serve(t, s.aws), serve(t, s), startLine(t, pg.URL, s.aws.now)
	administrator := aws.Config{Region: region, BaseEndpoint: &s.awsURL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
	s.secrets = secretsmanager.NewFromConfig(administrator)
	_, err := sns.NewFromConfig(administrator).CreateTopic(t.Context(), &sns.CreateTopicInput{Name: new("Topic")})
	must(t, err)
	return s
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// stored is the secret's text: the rig's settings, with the database behind the line.
func (s *stack) stored(changes config.Values) *string {
	values := deploy.Stored(s.Settings, stackName)
	values["TINGTING_DATABASE_URL"] = s.line.URL
	for name, value := range changes {
		values[name] = value
	}
	text, err := json.Marshal(values)
	must(s.t, err)
	return new(string(text))
}

func (s *stack) changeSecret(changes config.Values) {
	_, err := s.secrets.PutSecretValue(s.t.Context(), &secretsmanager.PutSecretValueInput{SecretId: &s.secretARN, SecretString: s.stored(changes)})
	must(s.t, err)
}

// create makes the secret and the stack's resources, but runs no function.
func (s *stack) create() {
	secret, err := s.secrets.CreateSecret(s.t.Context(), &secretsmanager.CreateSecretInput{Name: new(stackName + "/settings"), SecretString: s.stored(nil)})
	must(s.t, err)
	s.secretARN, s.template = *secret.ARN, readTemplate(s.t, *secret.ARN, s.URL)
	s.aws.with(func() { s.aws.template = s.template })
}

// start deploys the stack, with its migration, and connects an OA.
func (s *stack) start() *stack {
	s.create()
	for name, f := range s.template.functions() {
		s.functions[name] = startEmulator(s.t, f, s.awsURL)
	}
	if answer := s.migrate(cfn.RequestCreate); answer.Status != cfn.StatusSuccess {
		s.t.Fatalf("the migration: %+v", answer)
	}
	s.Zalo.AddOA(oaID, "Tiệm may")
	_, err := s.App(s.t, app.Host{}).Tokens.Import(s.t.Context(), oaID, s.Zalo.Mint(oaID).Refresh)
	must(s.t, err)
	return s
}

// cloudFormation gives a custom resource's event to deliver, and returns the answer that is sent back.
func cloudFormation(t *testing.T, request cfn.RequestType, deliver func(cfn.Event) error) (answer cfn.Response) {
	t.Helper()
	answers := make(chan []byte, 1)
	url := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a cut body is not JSON
		answers <- body
	}))
	must(t, deliver(cfn.Event{RequestType: request, RequestID: "1", ResponseURL: url, LogicalResourceID: "Schema", StackID: stackName}))
	select {
	case body := <-answers:
		must(t, json.Unmarshal(body, &answer))
	default:
		t.Fatal("CloudFormation was left waiting")
	}
	return answer
}

func (s *stack) migrate(request cfn.RequestType) cfn.Response {
	return cloudFormation(s.t, request, func(event cfn.Event) error {
		text, err := json.Marshal(event)
		must(s.t, err)
		_, err = s.functions[shortName(s.template.Resources["Schema"].Properties.ServiceToken)].invoke(string(text))
		return err
	})
}

// scheduled is what Scheduler sends a target that has no input of its own.
const scheduled = `{"version":"0","id":"d167b752-343a-4b28-afd6-d4de056319e8","detail-type":"Scheduled Event","source":"aws.scheduler",
	"account":"123456789012","time":"2027-01-01T00:07:00Z","region":"ap-southeast-1","resources":[],"detail":"{}"}`

// hourly fires a function's own schedule.
func (s *stack) hourly(function string) error {
	s.t.Helper()
	event, ok := s.template.functions()[function].Events["Hourly"]
	if !ok {
		s.t.Fatalf("%s has no schedule", function)
	}
	return s.run(function, cmp.Or(event.Properties.Input, scheduled))
}

// runWakes delivers the async invokes that have been made, and returns to whom.
func (s *stack) runWakes() (woken []string) {
	s.t.Helper()
	s.aws.with(func() { woken, s.aws.wakes = s.aws.wakes, nil })
	for _, function := range woken {
		must(s.t, s.run(function, "{}"))
	}
	return woken
}

// fire lets the time of the next one-time schedule come.
func (s *stack) fire() {
	s.t.Helper()
	var next schedule
	s.aws.with(func() { next, s.aws.schedules = s.aws.schedules[0], s.aws.schedules[1:] })
	s.passTo(next.at)
	must(s.t, s.run(next.function, next.input))
}

// run invokes a job, and spares the test the seconds that a drainer waits for a near retry.
func (s *stack) run(function, event string) error {
	ended := make(chan error)
	go func() {
		_, err := s.functions[function].invoke(event)
		ended <- err
	}()
	for {
		select {
		case err := <-ended:
			s.line.awaitQuiet(s.t)
			return err
		case <-time.After(50 * time.Millisecond):
		}
		skipped := s.PG.Int(s.t, `
			WITH open AS (SELECT id, run_at - now() AS wait FROM tingting.task_queue WHERE finished_at IS NULL),
			gap AS (SELECT min(wait) FROM open HAVING min(wait) BETWEEN '300 ms' AND '14 s'),
			moved AS (UPDATE tingting.task_queue SET run_at = run_at - gap.min FROM gap WHERE id IN (SELECT id FROM open))
			SELECT coalesce((SELECT extract(epoch FROM min) * 1000 FROM gap), 0)::bigint`)
		s.aws.with(func() { s.aws.ahead += time.Duration(skipped) * time.Millisecond })
	}
}

// passTo moves the simulated clock on, by making every stored time that much older.
func (s *stack) passTo(then time.Time) {
	s.line.awaitQuiet(s.t)
	span := max(then.Sub(s.aws.now()), 0)
	script := "SET LOCAL session_replication_role = replica;" // past the triggers that guard the books
	for _, update := range s.PG.Strings(s.t, `
		SELECT format('UPDATE %s SET %s;', attrelid::regclass, string_agg(format('%1$I = %1$I - %2$L::interval', attname, $1::interval), ', '))
		FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
		WHERE relnamespace = 'tingting'::regnamespace AND relkind = 'r' AND atttypid = 'timestamptz'::regtype GROUP BY attrelid`, span) {
		script += update
	}
	s.PG.Exec(s.t, script)
	s.Zalo.Advance(span)
	s.aws.with(func() { s.aws.ahead += span })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
