package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/shared/config"
)

// deployment is what AWS has of this shop. Without TINGTING_SECRET_ID it is
// zero, and AWS is not asked.
type deployment struct {
	secret  config.Values   // as the functions have it
	stack   *awsadmin.Stack // nil if there is only the secret
	address string
}

func findDeployment(ctx context.Context, given config.Values) (deployment, error) {
	id := given["TINGTING_SECRET_ID"]
	if id == "" {
		return deployment{}, nil
	}
	stack, err := awsadmin.SignIn(ctx, given)
	if err != nil {
		return deployment{}, err
	}
	secret, err := stack.ReadSecret(ctx, id, "")
	if err != nil {
		return deployment{}, err
	}
	stack.Name = cmp.Or(secret.Values["TINGTING_STACK"], stack.Name)
	if stack, err = stack.Find(ctx); err != nil {
		switch {
		case errors.Is(err, awsadmin.ErrNoStack):
		case secret.Values["TINGTING_STACK"] != "":
			// This machine's data folder would pass for the shop's store, with no saved settings and no published token.
			return deployment{}, err
		default: // a server that keeps only its settings on AWS needs no right to Lambda
			fmt.Fprintf(os.Stderr, "tingting: going on without the stack's drainer, spool and escrow: %v\n", err)
		}
		return deployment{secret: secret.Values}, nil
	}
	if secret, err = stack.InForce(ctx, secret); err != nil {
		return deployment{}, err
	}
	return deployment{secret.Values, &stack, stack.Address}, nil
}
