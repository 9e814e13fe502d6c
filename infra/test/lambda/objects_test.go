package lambda_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// objects is a bucket in memory, for the thousands of calls that would take moto minutes.
type objects map[string][]byte

func (o objects) serve(w http.ResponseWriter, c call, key string) {
	body, exists := o[key]
	version, wanted := fmt.Sprintf(`"%x"`, sha256.Sum256(body)), c.Header.Get("If-Match")
	switch {
	case key == "":
		o.list(w, c.URL.Query().Get("prefix"), c.URL.Query().Get("continuation-token"))
	case exists && (c.Header.Get("If-None-Match") == "*" || wanted != "" && wanted != version):
		http.Error(w, "<Error><Code>PreconditionFailed</Code></Error>", http.StatusPreconditionFailed)
	case c.Method == http.MethodPut && (exists || wanted == ""):
		o[key] = c.body
	case c.Method == http.MethodDelete:
		delete(o, key)
		w.WriteHeader(http.StatusNoContent)
	case exists:
		w.Header().Set("ETag", version)
		_, _ = w.Write(body) // the caller notices
	default:
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
	}
}

func (o objects) list(w http.ResponseWriter, prefix, after string) {
	const page = 1000
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(o)), func(key string) bool { return key <= after || !strings.HasPrefix(key, prefix) })
	fmt.Fprint(w, "<ListBucketResult>")
	if len(keys) > page {
		keys = keys[:page]
		fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", keys[page-1])
	}
	for _, key := range keys {
		fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", key)
	}
	fmt.Fprint(w, "</ListBucketResult>")
}

// age moves the time of arrival in each spool entry's name back.
func (o objects) age(span time.Duration) {
	const layout = "spool/20060102T150405.000Z"
	aged := objects{}
	for key, body := range o {
		stamp, rest, _ := strings.Cut(key, "-")
		if arrived, err := time.Parse(layout, stamp); err == nil {
			key = arrived.Add(-span).Format(layout) + "-" + rest
		}
		aged[key] = body
	}
	clear(o)
	maps.Copy(o, aged)
}
