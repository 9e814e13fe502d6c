// Drain-queue works the due tasks, on a wake, a one-time schedule or the hourly sweep.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tingting/tingting/shared/base/heap"
	"github.com/tingting/tingting/shared/cloud"
)

func main() {
	heap.Tune()
	lambda.Start(new(cloud.Function).Drain)
}
