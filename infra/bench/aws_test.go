package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// awsEnv starts the little of AWS that a function calls, and returns the
// function's environment. Wakes and schedules are taken and dropped, so that a
// count holds one function's work. The bucket is empty and takes nothing, so a
// webhook that Postgres did not take in time is an error.
func (s *shop) awsEnv(t *testing.T) []string {
	secret := encode(t, map[string]string{"SecretString": encode(t, s.Settings)})
	aws := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the caller notices
		switch {
		case r.Header.Get("X-Amz-Target") == "secretsmanager.GetSecretValue":
			fmt.Fprint(w, secret)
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
