package cloud

import (
	"context"
	"errors"
	"io"
	"mime"
	"os"
	"path"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/outbound"
)

// linkLife is for a download to begin in. One that has begun may take its time.
const linkLife = 5 * time.Minute

// unhurried leaves a large body as long as its context does.
func unhurried(o *s3.Options) { o.HTTPClient = outbound.Client(0) }

// Upload goes by way of a temporary file, since S3 must be told a length first. One
// request then makes all of the entry or none, and a failed one can be repeated.
func (b bucket) Upload(ctx context.Context, name string, write func(io.Writer) error) (int64, error) {
	draft, err := os.CreateTemp("", "tingting-upload-")
	if err != nil {
		return 0, err
	}
	defer draft.Close()
	// Without a name it goes with the process, however that ends.
	if err := os.Remove(draft.Name()); err != nil {
		return 0, err
	}
	if err := write(draft); err != nil {
		return 0, err
	}
	size, err := draft.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	_, err = b.client().PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: &name, Body: io.NewSectionReader(draft, 0, size)}, unhurried)
	return size, err
}

func (b bucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	object, err := b.client().GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &name}, unhurried)
	if _, missing := errors.AsType[*types.NoSuchKey](err); missing {
		return nil, blob.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return object.Body, nil
}

func (b bucket) Files(ctx context.Context, prefix string) (files []blob.File, err error) {
	pages := s3.NewListObjectsV2Paginator(b.client(), &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, object := range page.Contents {
			files = append(files, blob.File{Name: aws.ToString(object.Key), Bytes: aws.ToInt64(object.Size)})
		}
	}
	return files, nil
}

func (b bucket) Link(ctx context.Context, name string) (string, error) {
	signed, err := s3.NewPresignClient(b.client()).PresignGetObject(ctx, &s3.GetObjectInput{
		Bucket: &b.name, Key: &name, ResponseContentDisposition: new(mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)})),
	}, s3.WithPresignExpires(linkLife))
	if err != nil {
		return "", err
	}
	return signed.URL, nil
}
