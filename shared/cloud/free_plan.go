package cloud

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
)

const planLimit = 5 * time.Second

// FreePlan returns the account's Free plan, or nil if it is on none. The service
// has one address for every region, and this is our one call to it.
func (s Stack) FreePlan(ctx context.Context) (*alert.FreePlan, error) {
	reply, err := s.askFreeTier(ctx)
	if err != nil {
		return nil, fmt.Errorf("ask AWS for the account's plan: %w", err)
	}
	var state struct {
		Fault   string                    `json:"__type"`
		Type    string                    `json:"accountPlanType"`
		EndsAt  *time.Time                `json:"accountPlanExpirationDate"`
		Credits struct{ Amount *float64 } `json:"accountPlanRemainingCredits"`
	}
	_ = json.Unmarshal(reply.Body, &state) // what cannot be read has no type
	switch {
	case state.Type == "FREE":
		return &alert.FreePlan{EndsAt: state.EndsAt, DollarsLeft: state.Credits.Amount}, nil
	case state.Type == "PAID", strings.HasSuffix(state.Fault, "ResourceNotFoundException"): // an account from before the plans
		return nil, nil
	}
	return nil, fmt.Errorf("ask AWS for the account's plan: HTTP %d %s", reply.Status, plain.Quote(string(reply.Body), 200))
}

func (s Stack) askFreeTier(ctx context.Context) (outbound.Reply, error) {
	const query = "{}"
	keys, err := s.AWS.Credentials.Retrieve(ctx)
	if err != nil {
		return outbound.Reply{}, err
	}
	address := cmp.Or(aws.ToString(s.AWS.BaseEndpoint), "https://freetier.us-east-1.api.aws")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(query))
	if err != nil {
		return outbound.Reply{}, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("X-Amz-Target", "AWSFreeTierService.GetAccountPlanState")
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(query)))
	if err := signer.NewSigner().SignHTTP(ctx, keys, request, digest, "freetier", "us-east-1", time.Now()); err != nil {
		return outbound.Reply{}, err
	}
	return outbound.Do(outbound.Client(planLimit), request, 1<<16)
}

// notePlan fails nothing: the other alerts matter more, and the next run asks again.
func (s Stack) notePlan(ctx context.Context, a *app.App) {
	ctx, cancel := context.WithTimeout(ctx, 2*planLimit)
	defer cancel()
	plan, err := s.FreePlan(ctx)
	if err == nil {
		err = a.Alerts.NoteFreePlan(ctx, plan)
	}
	if err != nil {
		a.Log.WarnContext(ctx, "the account's plan is not known", "error", err)
	}
}
