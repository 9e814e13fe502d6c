// Webhook stores the transfers that the gateways report.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/heap"
	"github.com/tingting/tingting/shared/cloud"
)

func main() {
	heap.Tune()
	lambda.Start(new(cloud.Function).HTTP(app.WithWebhooks, (*app.App).Webhooks))
}
