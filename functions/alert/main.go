// Alert tells a person what needs one.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/heap"
)

func main() {
	heap.Tune()
	lambda.Start(new(cloud.Function).Alert)
}
