package lambda_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/rig"
)

type translatedResource struct {
	Type, DeletionPolicy string
	Properties           map[string]json.RawMessage
}

// translate returns the resources as SAM's own translator gives them to
// CloudFormation. cfn-lint runs it offline, and logs the result.
func translate(t *testing.T) map[string]translatedResource {
	lint := exec.Command(rig.Tool(t, "cfn-lint"), "--info", "--regions", region, "--template", "template.yaml")
	lint.Dir, lint.Env = rig.Root(t), append(os.Environ(), awsEnv("test", "http://127.0.0.1:9")...)
	log, err := lint.CombinedOutput()
	_, text, found := bytes.Cut(log, []byte("Transformed template:"))
	if err != nil || !found {
		t.Fatalf("cfn-lint: %v: %s", err, log[max(0, len(log)-2000):])
	}
	var translated struct{ Resources map[string]translatedResource }
	must(t, json.NewDecoder(bytes.NewReader(text)).Decode(&translated))
	return translated.Resources
}

func TestTheTranslatedStackSharesNoNameWithASecondShopAndKeepsItsBucketPrivate(t *testing.T) {
	t.Parallel()
	// The property that is a name in the region or the account. Without it, AWS makes one up.
	nameOf := map[string]string{
		"AWS::Scheduler::Schedule": "Name", "AWS::Scheduler::ScheduleGroup": "Name", "AWS::Lambda::Function": "FunctionName",
		"AWS::IAM::Role": "RoleName", "AWS::IAM::ManagedPolicy": "ManagedPolicyName", "AWS::S3::Bucket": "BucketName",
		"AWS::SNS::Topic": "TopicName", "AWS::Logs::LogGroup": "LogGroupName", "AWS::CloudWatch::Alarm": "AlarmName",
	}
	resources, count := translate(t), map[string]int{}
	for id, r := range resources {
		count[r.Type]++
		if name, named := r.Properties[nameOf[r.Type]]; named && !bytes.Contains(name, []byte("${AWS::StackName}")) {
			t.Errorf("%s is called %s in every stack", id, name)
		}
	}
	if count["AWS::Scheduler::Schedule"] != 4 || count["AWS::Lambda::Function"] != 6 {
		t.Errorf("the stack has %v", count)
	}

	bucket := resources["Bucket"]
	if bucket.DeletionPolicy != "RetainExceptOnCreate" || resources["Logs"].DeletionPolicy != "Retain" ||
		bucket.Properties["LifecycleConfiguration"] != nil || bucket.Properties["BucketEncryption"] == nil ||
		strings.Count(string(bucket.Properties["PublicAccessBlockConfiguration"]), "true") != 4 {
		t.Errorf("the bucket is %s", bucket)
	}
}
