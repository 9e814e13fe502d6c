// Migrate brings the schema up to date during a deployment.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/heap"
)

func main() {
	heap.Tune()
	lambda.Start(new(cloud.Function).Migration(migrations.Apply))
}
