// Api serves the JSON API, the console and the customer's page.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/heap"
	"github.com/tingting/tingting/shared/cloud"
)

func main() {
	heap.Tune()
	lambda.Start(new(cloud.Function).HTTP(app.WithAPI, (*app.App).API))
}
