package lambda_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config/saved"
)

func TestDeployFallsBackToTheMemoryThatTheAccountAllowsAndKeepsIt(t *testing.T) {
	d := newDesk(t)
	d.sam.with(func() { d.sam.memoryCap = 512 })
	d.aws.with(func() { d.aws.freePlanEnds = time.Date(2027, 6, 30, 20, 0, 0, 0, time.UTC) })
	d.tingting(0, "deploy", "only 512 MB", "Deleting the stack shop", "AWS closes it on 1 July 2027")
	d.tingting(0, "deploy")
	if calls := d.samCalls(); len(calls) != 3 || !strings.HasSuffix(calls[1], "ApiMemory=512") {
		t.Errorf("sam %q", calls)
	}
	// The refusal of an earlier run is not taken for this one's cause.
	d.tingting(0, "deploy --memory 1024", "only 512 MB")
	d.sam.with(func() { d.sam.failure = "connect: no route" })
	d.tingting(1, "deploy", "failed at Schema: connect: no route")
	if calls := d.samCalls(); len(calls) != 6 {
		t.Errorf("sam %q", calls)
	}
}

func TestDeployNamesAFailuresCauseAndClearsWhatEarlierRunsLeft(t *testing.T) {
	d := newDesk(t)
	d.sam.with(func() { d.sam.failure, d.sam.made["Logs"] = "migrate: permission denied", "shop-Logs-AbC" })
	d.tingting(1, "deploy", "failed at Schema: migrate: permission denied", "aws logs tail shop-Logs-AbC")

	buckets := s3.NewFromConfig(d.admin.AWS, func(o *s3.Options) { o.UsePathStyle = true })
	orphan := "orphan-" + d.aws.moto.account
	_, err := buckets.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &orphan, CreateBucketConfiguration: &s3types.CreateBucketConfiguration{LocationConstraint: region}})
	must(t, err)
	failed := d.admin
	failed.Bucket = orphan
	must(t, saved.File{Store: failed.Store()}.Create(t.Context()))
	must(t, d.admin.Store().Put(t.Context(), "spool/the-only-copy", nil))
	for _, left := range []struct {
		stack, bucket string
		statuses      []string
	}{
		{stackName, orphan, []string{"ROLLBACK_COMPLETE"}},
		{stackName, "", []string{"CREATE_IN_PROGRESS", "ROLLBACK_IN_PROGRESS", "ROLLBACK_COMPLETE"}},
		{stackName, bucketName, []string{"ROLLBACK_FAILED"}},
		{samsOwnStack, "", []string{"REVIEW_IN_PROGRESS"}},
	} {
		d.sam.with(func() {
			d.sam.failure, d.sam.made["Bucket"], d.sam.statuses[left.stack] = "", left.bucket, left.statuses
		})
		d.tingting(0, "deploy", "Deleting the stack "+left.stack)
	}
	if _, err := buckets.HeadBucket(t.Context(), &s3.HeadBucketInput{Bucket: &orphan}); err == nil || !slices.Contains(d.inBucket("spool/"), "spool/the-only-copy") {
		t.Errorf("the empty bucket: %v; the other holds %v", err, d.inBucket(""))
	}

	d.sam.with(func() { d.sam.statuses[stackName] = []string{"UPDATE_IN_PROGRESS", "UPDATE_COMPLETE"} })
	if output := d.tingting(0, "deploy", "Waiting for AWS"); strings.Contains(output, "Deleting") {
		t.Errorf("a stack that works was deleted: %s", output)
	}
}

func TestDeployTakesTheShellsRegionKeepsItAndExplainsADenial(t *testing.T) {
	d := newDesk(t)
	d.sam.with(func() { d.sam.barred = true })
	d.dotenv["AWS_REGION"] = "us-east-1"
	d.tingting(1, "deploy", "does not let you do this in us-east-1", "--region ap-southeast-2")
	d.tingting(0, "deploy --region "+region)
	d.tingting(0, "deploy", "is up to date")
}

func TestADatabaseInAnotherRegionIsWarnedOf(t *testing.T) {
	t.Parallel()
	sydney := awsadmin.Stack{}.In(awsadmin.Sydney)
	for host, far := range map[string]bool{
		"ep-cool-sun-a1b2c3-pooler.ap-southeast-1.aws.neon.tech": true,
		"ep-cool-sun-a1b2c3-pooler.c-2.us-east-2.aws.neon.tech":  true,
		"aws-0-ap-southeast-1.pooler.supabase.com":               true,
		"ep-us-east-1a2b3c-pooler.ap-southeast-2.aws.neon.tech":  false,
		"shop.cluster-c1d2e3f4.ap-southeast-2.rds.amazonaws.com": false,
		"db.example.com": false,
	} {
		if warning := deploy.FarDatabase(sydney, "postgres://shop:secret@"+host+"/shop", i18n.English); (warning != "") != far {
			t.Errorf("%s: %q", host, warning)
		}
	}
}
