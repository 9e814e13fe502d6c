package lambda_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// account stands in front of moto. It refuses a call that the caller's role
// does not allow, and does what moto does not: async invokes and schedules.
// A function's access key is its name; any other key is an administrator's.
type account struct {
	t    *testing.T
	moto moto

	mu           sync.Mutex
	template     template // zero until the stack is deployed
	used         map[grant]bool
	wakes        []string
	schedules    []schedule
	mail         []string
	ahead        time.Duration // of the simulated clock
	alarms       []alarm
	freePlanEnds time.Time // zero for an account that is paid for
	lambdaDown   bool
	unconfirmed  bool    // every e-mail subscription is
	objects      objects // if not nil, the bucket is here and not in moto
}

type schedule struct {
	at              time.Time // on the simulated clock
	function, input string
}

// call is a signed request to AWS.
type call struct {
	*http.Request
	caller, service string
	body            []byte
}

var signature = regexp.MustCompile(`Credential=([^/]+)/\d+/[^/]+/(\w+)/`)

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a cut body fails below
	signed := signature.FindStringSubmatch(cmp.Or(r.Header.Get("Authorization"), "Credential="+r.URL.Query().Get("X-Amz-Credential")))
	c := call{r, signed[1], signed[2], body}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch c.service {
	case "s3":
		a.s3(w, c)
	case "monitoring":
		a.cloudWatch(w, c)
	case "secretsmanager":
		a.secrets(w, c)
	case "sns":
		a.sns(w, c)
	case "lambda":
		a.lambda(w, c)
	case "freetier":
		a.freeTier(w, c)
	case "scheduler":
		a.scheduler(w, c)
	default:
		a.t.Errorf("%s called %s, which this stand-in does not know", c.caller, c.service)
	}
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("X-Amzn-Errortype", code)
	http.Error(w, "{}", status)
}

func (a *account) roleAllows(role, action, resource string) bool {
	for _, g := range a.template.grants(role) {
		if g.allows(action, resource) {
			a.used[g] = true
			return true
		}
	}
	a.t.Errorf("%s does not allow %s on %s", role, action, resource)
	return false
}

func (a *account) allows(w http.ResponseWriter, c call, action, resource string) bool {
	if f, isFunction := a.template.functions()[c.caller]; isFunction && !a.roleAllows(f.Role, action, resource) {
		refuse(w, http.StatusForbidden, "AccessDeniedException")
		return false
	}
	return true
}

func (a *account) secrets(w http.ResponseWriter, c call) {
	var input struct{ SecretID, Name string }
	_ = json.Unmarshal(c.body, &input) // moto refuses what is not JSON
	resource := input.SecretID + input.Name
	if !strings.HasPrefix(resource, "arn:") {
		resource = arn("secretsmanager", "secret:"+resource+"-AbCdEf")
	}
	if a.allows(w, c, strings.Replace(c.Header.Get("X-Amz-Target"), ".", ":", 1), resource) {
		a.moto.serve(w, c)
	}
}

func (a *account) s3(w http.ResponseWriter, c call) {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(c.URL.Path, "/"), "/")
	action, resource := "s3:ListBucket", "arn:aws:s3:::"+bucket
	if key != "" {
		action = map[string]string{"GET": "s3:GetObject", "PUT": "s3:PutObject", "DELETE": "s3:DeleteObject"}[c.Method]
		resource += "/" + key
	}
	switch {
	case !a.allows(w, c, action, resource):
	case a.objects != nil:
		a.objects.serve(w, c, key)
	default:
		a.moto.serve(w, c)
	}
}

func (a *account) sns(w http.ResponseWriter, c call) {
	form, _ := url.ParseQuery(string(c.body)) // moto refuses what is not a form
	if !a.allows(w, c, "sns:"+form.Get("Action"), form.Get("TopicArn")) {
		return
	}
	if form.Has("Message") {
		a.mail = append(a.mail, form.Get("Message"))
	}
	if !a.unconfirmed {
		a.moto.serve(w, c)
		return
	}
	answer := httptest.NewRecorder()
	a.moto.serve(answer, c)
	fmt.Fprint(w, regexp.MustCompile(`<SubscriptionArn>[^<]*`).ReplaceAllString(answer.Body.String(), "<SubscriptionArn>PendingConfirmation"))
}

func (a *account) lambda(w http.ResponseWriter, c call) {
	name, operation := path.Base(path.Dir(c.URL.Path)), path.Base(c.URL.Path)
	f, exists := a.template.functions()[shortName(name)]
	switch {
	case operation == "account-settings":
		fmt.Fprint(w, `{"AccountLimit":{"ConcurrentExecutions":10,"UnreservedConcurrentExecutions":10}}`) // a new account's
	case !exists || f.FunctionName != name:
		refuse(w, http.StatusNotFound, "ResourceNotFoundException")
	case operation == "configuration":
		if a.allows(w, c, "lambda:GetFunctionConfiguration", arn("lambda", "function:"+name)) {
			variables, _ := json.Marshal(f.Environment.Variables) // strings always encode
			fmt.Fprintf(w, `{"Environment":{"Variables":%s}}`, variables)
		}
	case c.Header.Get("X-Amz-Invocation-Type") != "Event":
		a.t.Errorf("%s waits for %s", c.caller, name)
	case a.lambdaDown:
		refuse(w, http.StatusInternalServerError, "ServiceException")
	case a.allows(w, c, "lambda:InvokeFunction", arn("lambda", "function:"+name)):
		a.wakes = append(a.wakes, shortName(name))
		w.WriteHeader(http.StatusAccepted)
	}
}

func (a *account) scheduler(w http.ResponseWriter, c call) {
	var input struct {
		GroupName, ScheduleExpression, ActionAfterCompletion string
		Target                                               struct{ Arn, RoleArn, Input string }
	}
	_ = json.Unmarshal(c.body, &input) // it then has no time
	id := arn("scheduler", "schedule/"+input.GroupName+"/"+path.Base(c.URL.Path))
	if !a.allows(w, c, "scheduler:CreateSchedule", id) || !a.allows(w, c, "iam:PassRole", input.Target.RoleArn) {
		return
	}
	a.roleAllows(input.Target.RoleArn, "lambda:InvokeFunction", input.Target.Arn)
	at, err := time.Parse("at(2006-01-02T15:04:05)", input.ScheduleExpression)
	if err != nil || time.Until(at) < 30*time.Second || input.ActionAfterCompletion != "DELETE" {
		a.t.Errorf("a schedule that may never fire, or never go: %s", c.body)
	}
	armed := schedule{at.Add(a.ahead), shortName(input.Target.Arn), input.Target.Input}
	if slices.Contains(a.schedules, armed) {
		refuse(w, http.StatusConflict, "ConflictException")
		return
	}
	a.schedules = append(a.schedules, armed)
	slices.SortFunc(a.schedules, func(a, b schedule) int { return a.at.Compare(b.at) })
	fmt.Fprintf(w, `{"ScheduleArn":%q}`, id)
}

// with reads or changes the account between calls.
func (a *account) with(use func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	use()
}

func (a *account) armed() (schedules []schedule) {
	a.with(func() { schedules = slices.Clone(a.schedules) })
	return schedules
}

func (a *account) now() (now time.Time) {
	a.with(func() { now = time.Now().Add(a.ahead) })
	return now
}
