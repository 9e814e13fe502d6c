package deploy

import (
	"context"
	"fmt"
	"time"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config/saved"
)

const longestPause = 10 * time.Second

// MakeWay ends what an earlier run left, on which SAM would fail.
func (d Deployment) MakeWay(ctx context.Context) error {
	if err := d.settle(ctx, d.samStack()); err != nil {
		return err
	}
	return d.settle(ctx, d.Stack)
}

// settle waits for a stack that is changing, and deletes one that never worked.
func (d Deployment) settle(ctx context.Context, stack awsadmin.Stack) error {
	met := map[awsadmin.Status]bool{}
	for pause := time.Second / 4; ; pause = min(2*pause, longestPause) {
		status, err := stack.Status(ctx)
		switch {
		case err != nil:
			return err
		case status.Changing():
			if !met[status] {
				d.tell("Đang chờ AWS làm xong việc dở của %s (%s)…", "Waiting for AWS to finish with the stack %s (%s)…", stack.Name, status)
			}
		case !status.NeverMade() && !status.HalfDeleted():
			return nil
		case met[status] && pause == longestPause:
			return fmt.Errorf("the stack %s stays %s: delete it in CloudFormation's console, and run this again", stack.Name, status)
		case !met[status]:
			d.tell("Đang dọn %s, còn lại từ lần cài chưa xong (%s).", "Deleting the stack %s, which an unfinished run left as %s.", stack.Name, status)
			if status.NeverMade() {
				dropBucket(ctx, stack)
			}
			if err := stack.Delete(ctx, status); err != nil {
				return err
			}
			pause = time.Second / 4
		}
		met[status] = true
		if err := clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// dropBucket deletes the bucket of a stack that never worked, unless it holds more than migrate's empty file.
// The rollback has usually done so, and one that stays costs nothing.
func dropBucket(ctx context.Context, stack awsadmin.Stack) {
	if stack.Bucket = stack.Made(ctx, "Bucket"); stack.Bucket == "" {
		return
	}
	if sealed, err := stack.Store().Get(ctx, saved.Name); err == nil && len(sealed) == 0 {
		_ = stack.Store().Delete(ctx, saved.Name)
	}
	_ = stack.DeleteBucket(ctx)
}

// samStack is the stack in which SAM keeps its uploads.
func (d Deployment) samStack() awsadmin.Stack {
	return awsadmin.Stack{Stack: cloud.Stack{Name: "aws-sam-cli-managed-default", AWS: d.Stack.AWS}}
}
