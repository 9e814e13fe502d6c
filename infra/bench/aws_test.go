package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/blob"
)

// awsEnv starts the little of AWS that a function calls, and returns the
// function's environment. Wakes and schedules are taken and dropped, so that a
// count holds one function's work. The bucket takes only the published tokens and backups, so a
// webhook that Postgres did not take in time is an error.
func (s *shop) awsEnv(t *testing.T) []string {
	secret := encode(t, map[string]string{"SecretString": encode(t, s.Settings)})
	aws := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the caller notices
		switch {
		case strings.Contains(r.URL.Path, "/token/"), strings.Contains(r.URL.Path, "/backup/"):
			s.serveEntry(w, r, body)
		case r.Header.Get("X-Amz-Target") == "secretsmanager.GetSecretValue":
			fmt.Fprint(w, secret)
		case r.Header.Get("X-Amz-Target") == "AWSFreeTierService.GetAccountPlanState":
			fmt.Fprint(w, `{"accountPlanType":"PAID"}`)
		case strings.HasSuffix(r.URL.Path, "/invocations"):
			w.WriteHeader(http.StatusAccepted)
		case strings.HasPrefix(r.URL.Path, "/schedules/"):
			fmt.Fprint(w, "{}")
		case r.URL.Query().Has("list-type"):
			fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
		case r.Method == http.MethodGet:
			http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
		default:
			t.Errorf("a function called AWS with %s %s", r.Method, r.URL)
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(aws.Close)
	return []string{
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=" + aws.URL, "AWS_REGION=ap-southeast-1",
		"AWS_ACCESS_KEY_ID=bench", "AWS_SECRET_ACCESS_KEY=bench",
		"TINGTING_STACK=bench", "TINGTING_SECRET_ID=bench", "STACK_BUCKET=bench",
		"STACK_TOPIC_ARN=arn:aws:sns:ap-southeast-1:000000000000:bench",
		"STACK_FUNCTIONS_ARN=arn:aws:lambda:ap-southeast-1:000000000000:function:", "STACK_SCHEDULER_ROLE_ARN=arn:aws:iam::000000000000:role/bench",
	}
}

// serveEntry plays S3 for an entry of the shop's data folder, where its commands publish too.
func (s *shop) serveEntry(w http.ResponseWriter, r *http.Request, body []byte) {
	folder, name := blob.Folder{Dir: s.Dir}, strings.TrimPrefix(r.URL.Path, "/bench/")
	if r.Method == http.MethodPut {
		if folder.Replace(r.Context(), name, body, r.Header.Get("If-Match")) != nil {
			http.Error(w, "<Error><Code>PreconditionFailed</Code></Error>", http.StatusPreconditionFailed)
		}
		return
	}
	data, version, err := folder.Read(r.Context(), name)
	if err != nil {
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
		return
	}
	w.Header().Set("ETag", version)
	_, _ = w.Write(data) // the caller notices
}
