package awsadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

// Status is CloudFormation's word for a stack, or "" if it has none of that name.
type Status string

// Changing reports whether CloudFormation is at work on the stack.
func (s Status) Changing() bool {
	return strings.HasSuffix(string(s), "_IN_PROGRESS") && !s.NeverMade()
}

// NeverMade reports whether the stack's creation failed or never began. Most such stacks can only be deleted.
func (s Status) NeverMade() bool {
	return slices.Contains([]Status{"REVIEW_IN_PROGRESS", "CREATE_FAILED", "ROLLBACK_COMPLETE", "ROLLBACK_FAILED"}, s)
}

// HalfDeleted reports whether a deletion stopped at a resource that it could not remove.
func (s Status) HalfDeleted() bool { return s == "DELETE_FAILED" }

func (s Stack) formation() *cloudformation.Client { return cloudformation.NewFromConfig(s.AWS) }

// Status asks CloudFormation about the stack.
func (s Stack) Status(ctx context.Context) (Status, error) {
	found, err := s.formation().DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &s.Name})
	if e, ok := errors.AsType[smithy.APIError](err); ok && strings.Contains(e.ErrorMessage(), "does not exist") {
		return "", nil // it has no code of its own
	}
	if err != nil {
		return "", fmt.Errorf("look at the stack %s: %w", s.Name, err)
	}
	if len(found.Stacks) == 0 {
		return "", nil
	}
	return Status(found.Stacks[0].StackStatus), nil
}

// Delete begins to delete the stack. For one that is half deleted, it leaves behind what cannot be removed.
func (s Stack) Delete(ctx context.Context, status Status) error {
	request := &cloudformation.DeleteStackInput{StackName: &s.Name}
	if status.HalfDeleted() {
		request.DeletionMode = types.DeletionModeForceDeleteStack
	}
	if _, err := s.formation().DeleteStack(ctx, request); err != nil {
		return fmt.Errorf("delete the stack %s: %w", s.Name, err)
	}
	return nil
}

// Made returns the name that AWS gave one of the template's resources, or "" if it has none.
func (s Stack) Made(ctx context.Context, logicalID string) string {
	found, err := s.formation().DescribeStackResource(ctx, &cloudformation.DescribeStackResourceInput{StackName: &s.Name, LogicalResourceId: &logicalID})
	if err != nil || found.StackResourceDetail == nil {
		return ""
	}
	return aws.ToString(found.StackResourceDetail.PhysicalResourceId)
}

// DeleteBucket deletes the stack's bucket, which AWS does only if it is empty.
func (s Stack) DeleteBucket(ctx context.Context) error {
	client := s3.NewFromConfig(s.AWS, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
	_, err := client.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: &s.Bucket})
	return err
}

// Events returns the stack's history, newest first, as far back as the event with the id since.
func (s Stack) Events(ctx context.Context, since string) (events []Event, err error) {
	const most = 500 // a deployment and its rollback have about 200
	pages := cloudformation.NewDescribeStackEventsPaginator(s.formation(), &cloudformation.DescribeStackEventsInput{StackName: &s.Name})
	for pages.HasMorePages() && len(events) < most {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("read the events of the stack %s: %w", s.Name, err)
		}
		for _, e := range page.StackEvents {
			if aws.ToString(e.EventId) == since {
				return events, nil
			}
			events = append(events, Event{
				ID: aws.ToString(e.EventId), Resource: aws.ToString(e.LogicalResourceId), Reason: aws.ToString(e.ResourceStatusReason),
				Failed: strings.HasSuffix(string(e.ResourceStatus), "_FAILED"),
			})
		}
	}
	return events, nil
}

// Event is one step of a deployment.
type Event struct {
	ID, Resource, Reason string
	Failed               bool
}
