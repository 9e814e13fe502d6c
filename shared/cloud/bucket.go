package cloud

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"

	"github.com/tingting/tingting/shared/base/blob"
)

// bucket is a blob.Store in S3, where a listing shows every write that has ended.
type bucket struct {
	name   string
	client func() *s3.Client
}

// Store returns the stack's bucket.
func (s Stack) Store() blob.Store {
	return bucket{s.Bucket, sync.OnceValue(func() *s3.Client {
		return s3.NewFromConfig(s.AWS, func(o *s3.Options) {
			o.UsePathStyle = o.BaseEndpoint != nil // an emulator has no host name for each bucket
			o.Retryer, o.DisableLogOutputChecksumValidationSkipped = quickRetries(), true
		})
	})}
}

func (b bucket) Put(ctx context.Context, name string, data []byte) error {
	_, err := b.client().PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: &name, Body: bytes.NewReader(data)})
	return err
}

func (b bucket) Replace(ctx context.Context, name string, data []byte, version string) error {
	put := &s3.PutObjectInput{Bucket: &b.name, Key: &name, Body: bytes.NewReader(data)}
	if version == "" {
		put.IfNoneMatch = aws.String("*")
	} else {
		put.IfMatch = &version
	}
	_, err := b.client().PutObject(ctx, put)
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		switch refusal.ErrorCode() {
		case "PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey": // changed, being changed, deleted
			return blob.ErrChanged
		}
	}
	return err
}

func (b bucket) Get(ctx context.Context, name string) ([]byte, error) {
	data, _, err := b.Read(ctx, name)
	return data, err
}

func (b bucket) Read(ctx context.Context, name string) ([]byte, string, error) {
	object, err := b.client().GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &name})
	if _, missing := errors.AsType[*types.NoSuchKey](err); missing {
		return nil, "", blob.ErrNotFound
	}
	if err != nil {
		return nil, "", err
	}
	defer object.Body.Close()
	data, err := io.ReadAll(object.Body)
	return data, aws.ToString(object.ETag), err
}

func (b bucket) List(ctx context.Context, prefix string) (names []string, err error) {
	files, err := b.Files(ctx, prefix)
	for _, file := range files {
		names = append(names, file.Name)
	}
	return names, err
}

func (b bucket) Delete(ctx context.Context, name string) error {
	_, err := b.client().DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: &name})
	return err
}
