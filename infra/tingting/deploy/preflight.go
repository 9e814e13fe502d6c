package deploy

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/config"
)

// preflight builds the shop and uses its database as Lambda will: with the
// settings alone, and none of this machine's files or variables.
func preflight(ctx context.Context, s *config.Settings) (*app.App, error) {
	if err := checkNeeded(s); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	if err := errors.Join(CheckForLambda(ctx, s.DatabaseURL), checkAddresses(ctx, s)); err != nil {
		return nil, err
	}
	shop, err := app.New(s, slog.New(slog.DiscardHandler), app.Host{})
	if err != nil {
		return nil, err
	}
	if err := CheckRights(ctx, shop.DB); err != nil {
		shop.Close()
		return nil, err
	}
	return shop, nil
}

const checkLimit = 30 * time.Second

func checkNeeded(s *config.Settings) error {
	var faults []error
	for _, needed := range []struct{ value, fault string }{
		{s.EncryptionKey, "TINGTING_ENCRYPTION_KEY is not set: `tingting init` writes a .env with one"},
		{s.DatabaseURL, "TINGTING_DATABASE_URL is not set: AWS needs a Postgres on the internet; see docs/integrator/deploy.md"},
		{s.AlertEmail, "TINGTING_ALERT_EMAIL is not set: AWS's alarms need someone to tell"},
	} {
		if needed.value == "" {
			faults = append(faults, errors.New(needed.fault))
		}
	}
	return errors.Join(faults...)
}

// checkAddresses covers the shop's own servers, which on a laptop are often local ones.
func checkAddresses(ctx context.Context, s *config.Settings) error {
	var faults []error
	for _, setting := range s.All() {
		if address, err := url.Parse(s.Text(setting.Name)); setting.Address && err == nil && address.Hostname() != "" {
			faults = append(faults, checkReachable(ctx, setting.Name, address.Hostname()))
		}
	}
	return errors.Join(faults...)
}

// checkReachable wants a public IPv4 address: Lambda outside a VPC reaches no other.
// A name that is not found says nothing of that, and may be found tomorrow.
func checkReachable(ctx context.Context, setting, host string) error {
	local := fault.Invalid("private", "%s names %s, which Lambda cannot reach; see docs/integrator/deploy.md", setting, host)
	if strings.HasPrefix(host, "/") {
		return local
	}
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if len(addresses) == 0 {
		return nil
	}
	addresses = slices.DeleteFunc(addresses, func(a netip.Addr) bool { return !a.Unmap().Is4() })
	if len(addresses) == 0 {
		return fault.Invalid("ipv6", "%s names %s, which has no IPv4 address, and Lambda has no IPv6. On Supabase, use the transaction pooler's address", setting, host)
	}
	public := func(a netip.Addr) bool { return a.Unmap().IsGlobalUnicast() && !a.Unmap().IsPrivate() }
	// With an endpoint of its own, AWS is an emulator that may well be on this machine too.
	if !slices.ContainsFunc(addresses, public) && os.Getenv("AWS_ENDPOINT_URL") == "" {
		return local
	}
	return nil
}
