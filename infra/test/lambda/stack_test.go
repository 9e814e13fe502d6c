// Package lambda_test deploys template.yaml on this machine: the built functions
// under AWS's Lambda emulator, secrets, the bucket and e-mail in moto, and stand-ins for the
// HTTP API, IAM, async invokes and schedules that take their set-up from the template.
package lambda_test

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

const oaID = "2000000000000000002"

// stack is one shop on AWS. Its rig's URL is the HTTP API.
type stack struct {
	*rig.Rig
	t         *testing.T
	aws       *account
	awsURL    string
	admin     awsadmin.Stack
	secret    cloud.Secret // the version that is deployed
	schemaID  string       // the id that CloudFormation has for the resource Schema
	line      *line.Line
	clock     *pgtest.Database // may move stored times, past the triggers that guard the books
	template  template
	functions map[string]*emulator
}

// newStack is an account with only the stack's topic and bucket in it. Change Settings before start.
func newStack(t *testing.T, pg *pgtest.Database) *stack {
	s := &stack{
		Rig: rig.New(t, pg), t: t, clock: pg.Superuser(t), functions: map[string]*emulator{},
		aws: &account{t: t, moto: newMoto(t), used: map[grant]bool{}},
	}
	s.Settings["TINGTING_LANGUAGE"] = "en"
	s.awsURL, s.URL, s.line = serve(t, s.aws), serve(t, s), line.Start(t, pg.URL, s.aws.now)
	s.admin.Stack = cloud.Stack{Name: stackName, Bucket: bucketName, Topic: arn("sns", "Topic"), AWS: aws.Config{
		Region: region, BaseEndpoint: &s.awsURL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	}}
	_, err := sns.NewFromConfig(s.admin.AWS).CreateTopic(t.Context(), &sns.CreateTopicInput{Name: new("Topic")})
	must(t, err)
	_, err = s3.NewFromConfig(s.admin.AWS, func(o *s3.Options) { o.UsePathStyle = true }).CreateBucket(t.Context(), &s3.CreateBucketInput{
		Bucket: new(bucketName), CreateBucketConfiguration: &s3types.CreateBucketConfiguration{LocationConstraint: region},
	})
	must(t, err)
	return s
}

func (s *stack) secrets() *secretsmanager.Client { return secretsmanager.NewFromConfig(s.admin.AWS) }

// inBucket returns the names that start with prefix.
func (s *stack) inBucket(prefix string) []string {
	s.t.Helper()
	names, err := s.admin.Store().List(s.t.Context(), prefix)
	must(s.t, err)
	return names
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// stored is what the secret holds: the rig's settings, with the database behind the line.
func (s *stack) stored(changes config.Values) config.Values {
	values := deploy.Stored(s.Settings, stackName)
	values["TINGTING_DATABASE_URL"] = s.line.URL
	maps.Copy(values, changes)
	return values
}

// create makes the secret and the stack's resources, but runs no function.
func (s *stack) create() {
	secret, err := s.admin.CreateSecret(s.t.Context(), stackName+"/settings", s.stored(nil))
	must(s.t, err)
	s.use(secret)
}

func (s *stack) use(secret cloud.Secret) {
	s.secret, s.template = secret, readTemplate(s.t, secret, s.URL)
	s.aws.with(func() { s.aws.template = s.template })
}

// start deploys the stack, with its migration, and connects an OA.
func (s *stack) start() *stack {
	s.create()
	s.startFunctions()
	s.skipShortWaits()
	s.Zalo.AddOA(oaID, "Tiệm may")
	_, err := s.App(s.t, app.Host{}).Tokens.Import(s.t.Context(), oaID, s.Zalo.Mint(oaID).Refresh)
	must(s.t, err)
	return s
}

func (s *stack) startFunctions() {
	for name, f := range s.template.functions() {
		s.functions[name] = startEmulator(s.t, f, s.awsURL)
	}
	answer := s.customResource("Schema", cfn.RequestCreate, "")
	if answer.Status != cfn.StatusSuccess {
		s.t.Fatalf("the migration: %+v", answer)
	}
	s.schemaID = answer.PhysicalResourceID
}

// cloudFormation gives a custom resource's event to deliver, and returns the answer that is sent back.
func cloudFormation(t *testing.T, event cfn.Event, deliver func(cfn.Event) error) (answer cfn.Response) {
	t.Helper()
	answers := make(chan []byte, 1)
	event.RequestID, event.StackID = "1", stackName
	event.ResponseURL = serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a cut body is not JSON
		answers <- body
	}))
	must(t, deliver(event))
	select {
	case body := <-answers:
		must(t, json.Unmarshal(body, &answer))
	default:
		t.Fatal("CloudFormation was left waiting")
	}
	if answer.PhysicalResourceID == "" {
		t.Error("CloudFormation takes no answer without an id")
	}
	return answer
}

// customResource sends a request for one of the template's custom resources.
func (s *stack) customResource(id string, request cfn.RequestType, physicalID string) cfn.Response {
	r := s.template.Resources[id]
	event := cfn.Event{
		RequestType: request, LogicalResourceID: id, PhysicalResourceID: physicalID, ResourceType: r.Type,
		ResourceProperties: map[string]any{"Code": r.Properties.Code, "Settings": r.Properties.Settings},
	}
	return cloudFormation(s.t, event, func(event cfn.Event) error {
		text, err := json.Marshal(event)
		must(s.t, err)
		_, err = s.functions[shortName(r.Properties.ServiceToken)].invoke(string(text))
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

// takeWakes returns the functions that have been invoked without waiting, each once.
func (s *stack) takeWakes() (woken []string) {
	s.aws.with(func() { woken, s.aws.wakes = s.aws.wakes, nil })
	return slices.Compact(slices.Sorted(slices.Values(woken)))
}

// runWakes delivers those invokes, and returns to whom.
func (s *stack) runWakes() []string {
	s.t.Helper()
	woken := s.takeWakes()
	for _, function := range woken {
		must(s.t, s.run(function, "{}"))
	}
	return woken
}

// fire lets the time of the next one-time schedule come.
func (s *stack) fire() error {
	s.t.Helper()
	var next schedule
	s.aws.with(func() { next, s.aws.schedules = s.aws.schedules[0], s.aws.schedules[1:] })
	s.passTo(next.at)
	return s.run(next.function, next.input)
}

func (s *stack) run(function, event string) error {
	_, err := s.functions[function].invoke(event)
	return err
}

// skipShortWaits spares the test the seconds that a drainer would stay for a
// near retry or for Telegram's pace: the database makes such a wait end at once.
func (s *stack) skipShortWaits() {
	s.PG.Exec(s.t, `
		CREATE FUNCTION hurry() RETURNS trigger LANGUAGE plpgsql AS $$
		DECLARE
			near tstzrange := tstzrange(now(), clock_timestamp() + interval '15 s');
		BEGIN
			IF TG_TABLE_NAME = 'telegram_chats' THEN
				NEW.sent_at := '{}';
			ELSIF TG_TABLE_NAME = 'task_queue' THEN
				IF near @> NEW.run_at THEN NEW.run_at := now(); END IF;
			ELSIF NEW.owner IS NULL AND near @> NEW.closed_until THEN
				NEW.closed_until := now();
			END IF;
			RETURN NEW;
		END $$;
		CREATE TRIGGER hurry BEFORE UPDATE ON tingting.task_queue FOR EACH ROW EXECUTE FUNCTION hurry();
		CREATE TRIGGER hurry BEFORE UPDATE ON tingting.task_lanes FOR EACH ROW EXECUTE FUNCTION hurry();
		CREATE TRIGGER hurry BEFORE UPDATE ON tingting.telegram_chats FOR EACH ROW EXECUTE FUNCTION hurry()`)
}

// passTo moves the simulated clock on, by making every stored time that much older.
func (s *stack) passTo(then time.Time) {
	span := max(then.Sub(s.aws.now()), 0)
	s.clock.Pass(s.t, span)
	s.Zalo.Advance(span)
	s.aws.with(func() {
		s.aws.ahead += span
		s.aws.objects.age(span)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
