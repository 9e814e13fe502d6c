package console

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/web/page"
)

// gatewayStep is proven by a call with the present key: a dashboard's test, or a transfer.
func gatewayStep() step {
	return step{name: "gateway", payments: required, look: lookAtGateways, data: gatewayData, act: saveGateway}
}

// lookAtGateways looks at the one that the page awaits, or else at all.
func lookAtGateways(v *visit, batch *pgx.Batch) func(evidence.Seen) stage {
	awaited := v.query("awaits")
	on := slices.DeleteFunc(gateway.All(v.console.Settings), func(g gateway.Gateway) bool { return !g.Webhook.On() || awaited != "" && awaited != g.ID })
	var called map[string]time.Time
	store.Row(pgx.RowTo[map[string]time.Time], `
		SELECT coalesce(json_object_agg(gateway, at), '{}') FROM (
			SELECT s.gateway, max(s.received_at) AS at
			FROM unnest($1::text[]) g (id),
			     LATERAL (SELECT id FROM tingting.transactions WHERE gateway = g.id ORDER BY id DESC LIMIT 20) latest,
			     LATERAL (SELECT gateway, received_at FROM tingting.sightings WHERE transaction_id = latest.id AND road NOT LIKE '%.list' LIMIT 5) s
			GROUP BY s.gateway) calls`, gateway.IDs()).In(batch, &called)
	return func(seen evidence.Seen) stage {
		return stageOf(len(on) > 0, slices.ContainsFunc(on, func(g gateway.Gateway) bool {
			var keys []string
			for _, credential := range g.Credentials {
				keys = append(keys, credential.Setting)
			}
			since := v.changedAt(keys...)
			if hasNewKey := seen.Since(evidence.GatewayKey(g.ID), since); hasNewKey || g.Old.On() {
				return hasNewKey
			}
			// Until an old key was removed, any other call may have come with it.
			if removed := v.console.setup.Saved.RemovedAt(g.Twins()...); removed.After(since) {
				since = removed
			}
			return called[g.ID].After(since) || seen.Since(evidence.GatewayTest(g.ID), since)
		}))
	}
}

type gatewaysView struct {
	On      map[string]bool   // by id
	WithOld []gateway.Gateway // those whose old key still works
}

func gatewayData(v *visit) (any, error) {
	view := gatewaysView{On: map[string]bool{}}
	for _, g := range gateway.All(v.console.Settings) {
		if view.On[g.ID] = g.Webhook.On(); g.Old.On() {
			view.WithOld = append(view.WithOld, g)
		}
	}
	return view, nil
}

// gatewayKeyView shows SePay's key, which Tingting made, this once.
type gatewayKeyView struct {
	Key   string
	Watch page.Watch
}

func saveGateway(v *visit) error {
	s := gatewayStep()
	values := v.edited("SEPAY_API_KEY", "CASSO_HMAC_SECRET", "PAYOS_CHECKSUM_KEY")
	key := values["SEPAY_API_KEY"]
	chosen := v.posted.Get("gateway")
	if len(values) == 0 || !slices.Contains(gateway.IDs(), chosen) {
		return v.again(errNothingPasted, s.page)
	}
	if _, err := v.saveSettings(values); err != nil {
		return v.again(err, s.page)
	}
	v.here = ownPage(s.path() + "?awaits=" + chosen)
	if key == "" {
		return v.redirect(v.here.String())
	}
	return show(v, "setup-gateway-key", gatewayKeyView{key, page.Watch{URL: s.path() + "/progress?" + v.here.RawQuery, Version: string(begun)}})
}
