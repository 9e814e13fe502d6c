package lambda_test

import (
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/blob/blobtest"
)

func TestTheBucketWritesOnlyOverTheVersionThatWasRead(t *testing.T) {
	t.Parallel()
	s := newStack(t, pgtest.New(t))
	blobtest.CheckReplace(t, s.admin.Store(), "notes/in-moto")
	blobtest.CheckUpload(t, s.admin.Store(), "notes/large")
	s.aws.with(func() { s.aws.objects = objects{} })
	blobtest.CheckReplace(t, s.admin.Store(), "notes/in-memory")
}
