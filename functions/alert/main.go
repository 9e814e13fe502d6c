// Alert tells a person what needs one.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tingting/tingting/shared/base/heap"
	"github.com/tingting/tingting/shared/cloud"
)

func main() {
	heap.Tune()
	lambda.Start(new(cloud.Function).Alert)
}
