package lambda_test

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tingting/tingting/shared/cloud"
)

const samsOwnStack = "aws-sam-cli-managed-default"

// formation stands in for SAM and CloudFormation, which moto would only pretend
// to be, and for what a new account refuses. Other calls go on to the account.
type formation struct {
	account http.Handler
	// deploy makes the stack from a template, with a version of the secret.
	deploy func(template string, secret cloud.Secret)

	mu sync.Mutex
	// statuses holds what each stack's next descriptions say. The last one stays.
	statuses  map[string][]string
	events    []string // newest first, as XML
	made      map[string]string
	calls     []string // of sam
	memory    int      // as deployed
	memoryCap int
	failure   string // of the resource Schema
	barred    bool   // from every region but the stack's
}

func (f *formation) with(use func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	use()
}

var signedFor = regexp.MustCompile(`Credential=[^/]+/\d+/([^/]+)/(\w+)/`)

func (f *formation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a cut body fails below
	r.Body = io.NopCloser(bytes.NewReader(body))
	signed := signedFor.FindStringSubmatch(r.Header.Get("Authorization"))
	var barred bool
	f.with(func() { barred = f.barred })
	switch {
	case signed == nil:
		f.with(func() { f.sam(w, string(body)) })
	case signed[2] == "freetier":
		f.account.ServeHTTP(w, r)
	case signed[1] != region && barred && signed[2] == "cloudformation":
		queryError(w, "AccessDenied", "not authorized, with an explicit deny in a service control policy")
	case signed[1] != region && barred:
		refuse(w, http.StatusForbidden, "AccessDeniedException")
	case signed[1] != region && signed[2] == "lambda":
		refuse(w, http.StatusNotFound, "ResourceNotFoundException")
	case signed[2] == "cloudformation":
		form, _ := url.ParseQuery(string(body)) // it then has no action
		f.with(func() { f.cloudFormation(w, form) })
	default:
		f.account.ServeHTTP(w, r)
	}
}

func queryError(w http.ResponseWriter, code, message string) {
	http.Error(w, fmt.Sprintf("<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", code, message), http.StatusBadRequest)
}

func (f *formation) status(name string) string { return append(f.statuses[name], "")[0] }

func (f *formation) cloudFormation(w http.ResponseWriter, form url.Values) {
	action, name := form.Get("Action"), form.Get("StackName")
	status, result := f.status(name), ""
	switch {
	case status == "":
		queryError(w, "ValidationError", "Stack with id "+name+" does not exist")
		return
	case action == "DescribeStacks":
		result = "<Stacks><member><StackStatus>" + status + "</StackStatus></member></Stacks>"
		if len(f.statuses[name]) > 1 {
			f.statuses[name] = f.statuses[name][1:]
		}
	case action == "DescribeStackEvents":
		result = "<StackEvents>" + strings.Join(f.events, "") + "</StackEvents>"
	case action == "DescribeStackResource":
		result = "<StackResourceDetail><PhysicalResourceId>" + f.made[form.Get("LogicalResourceId")] + "</PhysicalResourceId></StackResourceDetail>"
	case action == "DeleteStack" && (status == "ROLLBACK_FAILED" || status == "DELETE_FAILED") && form.Get("DeletionMode") != "FORCE_DELETE_STACK":
		f.statuses[name] = []string{"DELETE_IN_PROGRESS", "DELETE_FAILED"}
	case action == "DeleteStack":
		f.statuses[name], f.events = []string{"DELETE_IN_PROGRESS", ""}, nil
	}
	fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", action, result)
}

// sam is `sam deploy` with these arguments. As the real one does, it prints no cause that can be read.
func (f *formation) sam(w http.ResponseWriter, call string) {
	f.calls = append(f.calls, call)
	status, memory := f.status(stackName), f.memory
	if given := regexp.MustCompile(`ApiMemory=(\d+)`).FindStringSubmatch(call); given != nil {
		memory, _ = strconv.Atoi(given[1]) // it is digits
	}
	for _, name := range []string{samsOwnStack, stackName} {
		if !slices.Contains([]string{"", "CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE"}, f.status(name)) {
			http.Error(w, fmt.Sprintf("Error: Stack %s is in %s state and can not be updated.", name, f.status(name)), http.StatusConflict)
			return
		}
	}
	resource, reason := "Schema", f.failure
	if memory > f.memoryCap {
		resource, reason = "Migrate", fmt.Sprintf(
			`Resource handler returned message: "'MemorySize' value failed to satisfy constraint: Member must have value less than or equal to %d (Service: Lambda, Status Code: 400)"`, f.memoryCap)
	}
	if reason == "" {
		f.statuses[stackName], f.memory = []string{"CREATE_COMPLETE"}, memory
		f.deploy(regexp.MustCompile(`--template-file (\S+)`).FindStringSubmatch(call)[1], secretIn(call))
		fmt.Fprintln(w, "Successfully created/updated stack")
		return
	}
	f.fail(resource, reason)
	f.fail("Topic", "Resource creation cancelled")
	if f.statuses[stackName] = []string{"ROLLBACK_COMPLETE"}; status != "" {
		f.statuses[stackName] = []string{"UPDATE_ROLLBACK_COMPLETE"}
	}
	http.Error(w, "Error: Waiter encountered a terminal failure state", http.StatusConflict)
}

func (f *formation) fail(resource, reason string) {
	f.events = slices.Insert(f.events, 0, fmt.Sprintf(
		"<member><EventId>%d</EventId><LogicalResourceId>%s</LogicalResourceId><ResourceStatus>CREATE_FAILED</ResourceStatus><ResourceStatusReason>%s</ResourceStatusReason></member>",
		len(f.events), resource, html.EscapeString(reason)))
}

// secretIn returns the version of the secret that a call of sam names.
func secretIn(call string) cloud.Secret {
	given := regexp.MustCompile(`SecretArn=(\S+) SecretVersion=(\S+)`).FindStringSubmatch(call)
	return cloud.Secret{ARN: given[1], Version: given[2]}
}
