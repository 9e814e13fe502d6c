// Migrate brings the schema up to date during a deployment.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/base/heap"
	"github.com/tingting/tingting/shared/cloud"
)

func main() {
	heap.Tune()
	lambda.Start(new(cloud.Function).Migration(migrations.Apply))
}
