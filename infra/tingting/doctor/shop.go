package doctor

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/config"
)

// Shop checks all but Telegram.
func (r *Report) Shop(ctx context.Context, a *app.App) {
	ready := r.database(ctx, a)
	if ready {
		r.room(ctx, a)
	}
	r.spool(ctx, a)
	r.bank(a)
	r.gateways(ctx, a.Settings)
	r.Forward(ctx, a.Settings)
	r.publicURL(ctx, a.Settings)
	switch {
	case !a.Tokens.Enabled():
		r.Note("Zalo", "off: TINGTING_ZALO_APP_ID is not set")
	case !ready:
		r.Note("Zalo", "not checked, because its tokens are in the database")
	default:
		r.zalo(ctx, a)
	}
}

func (r *Report) database(ctx context.Context, a *app.App) (ready bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var version string
	if err := a.DB.QueryRow(ctx, `SELECT current_setting('server_version')`).Scan(&version); err != nil {
		r.Fault("Database", err, "copy TINGTING_DATABASE_URL again from the provider's dashboard, and see there that the database is neither paused nor past its quota")
		return false
	}
	r.OK("Database", "Postgres %s at %s", version, a.DB.Config().ConnConfig.Host)
	pending, err := migrations.Pending(ctx, a.DB)
	switch {
	case err != nil:
		r.Fault("Schema", err, "connect as the user that owns the schema tingting")
	case pending > 0:
		r.Note("Schema", "%d migrations are not applied yet: `make deploy`, `tingting serve` or `tingting migrate` applies them", pending)
	default:
		r.OK("Schema", "up to date")
	}
	return err == nil && pending == 0
}

func (r *Report) publicURL(ctx context.Context, s *config.Settings) {
	const topic = "Public URL"
	if s.PublicURL == "" {
		r.Note(topic, "not set: `make deploy` provides one; a server of your own needs TINGTING_PUBLIC_URL")
		return
	}
	var reply outbound.Reply
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.PublicURL+"/healthz", nil)
	if err == nil {
		reply, err = outbound.Do(outbound.Client(patience), request, 1<<10)
	}
	if err == nil && (reply.Status != http.StatusOK || !bytes.Contains(reply.Body, []byte(`"status":"ok"`))) {
		err = fmt.Errorf("HTTP %d, which is not a healthy Tingting's answer", reply.Status)
	}
	if err != nil {
		r.Fault(topic, fmt.Errorf("%s/healthz: %w", s.PublicURL, err),
			"start `tingting serve` or run `make deploy`, and see that TINGTING_PUBLIC_URL leads there with no redirect")
		return
	}
	r.OK(topic, "%s answers", s.PublicURL)
}

func (r *Report) spool(ctx context.Context, a *app.App) {
	const topic = "Spool"
	backlog, err := a.Spool.Backlog(ctx)
	if err != nil {
		r.Fault(topic, err, "see that TINGTING_DATA_DIR, or on AWS the stack's bucket, exists and may be read")
		return
	}
	if backlog.Waiting > 0 {
		r.Note(topic, "%d webhooks wait for the database, and are booked by themselves when it takes them", backlog.Waiting)
	}
	if backlog.Refused > 0 {
		r.Fault(topic, fmt.Errorf("%d webhooks are refused, though the database works", backlog.Refused), "`tingting alerts` gives the cause; see docs/deploy.md")
	}
	if backlog.Waiting+backlog.Refused == 0 {
		r.OK(topic, "empty")
	}
}
