package console

import (
	"io"
	"mime"
	"net/http"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const backupsPath = "/console" + alert.BackupsPage

type backupPages struct {
	*Console
	backups backup.Shop
	rules   *run.Runner
}

// AddBackups adds the owner's page of the backups, on which a restore is finished too.
func (c *Console) AddBackups(backups backup.Shop, rules *run.Runner) {
	p := backupPages{c, backups, rules}
	c.route("GET "+backupsPath, staff.Owner, p.overview)
	c.route("GET "+backupsPath+"/{name}", staff.Owner, p.download)
	c.route("POST "+backupsPath+"/resume", staff.Owner, p.resume)
}

type backupsView struct {
	State    backup.State
	Kept     []backup.Kept
	Unlisted error
	Restore  restored.Last
	Waiting  int64
	Money    find.Recovered
	Gateways []restoredGateway
}

// restoredGateway is what becomes of one gateway's transfers after a restore.
type restoredGateway struct {
	gateway.Gateway
	Outcome string
}

// restoredGateways are all that the shop uses until it resumes, and then those that still wait for a key.
func (p backupPages) restoredGateways(last restored.Last) (used []restoredGateway) {
	gateways := gateway.All(p.Settings)
	if !last.Held {
		gateways = alert.Unfetched(last, gateways)
	}
	for _, g := range gateways {
		if outcome := alert.LaterTransfers(p.Language, g); outcome != "" {
			used = append(used, restoredGateway{g, outcome})
		}
	}
	return used
}

// overview opens while the store is away, as it has the button that resumes.
func (p backupPages) overview(v *visit) error {
	var view backupsView
	batch := &pgx.Batch{}
	p.backups.ReadState().In(batch, &view.State)
	restored.Read().In(batch, &view.Restore)
	run.HeldAfterRestore().In(batch, &view.Waiting)
	find.RecoveredMoney().In(batch, &view.Money)
	if err := p.DB.SendBatch(v.ctx, batch).Close(); err != nil {
		return err
	}
	view.Gateways = p.restoredGateways(view.Restore)
	if view.Kept, view.Unlisted = p.backups.List(v.ctx); view.Unlisted != nil {
		p.Log.ErrorContext(v.ctx, "the backups cannot be listed", "error", view.Unlisted)
	}
	return show(v, "backups", view)
}

// download sends the browser to the store if it can, since Lambda answers with no more than a few megabytes.
func (p backupPages) download(v *visit) error {
	kept, err := p.backups.Find(v.ctx, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	p.Log.InfoContext(v.ctx, "backup downloaded", "name", kept.Name, "by", v.who.Name)
	address, err := p.backups.Link(v.ctx, kept)
	if err != nil {
		return err
	}
	if address != "" {
		return v.redirect(address)
	}
	file, err := p.backups.Open(v.ctx, kept)
	if err != nil {
		return err
	}
	defer file.Close()
	header := v.w.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": kept.Name}))
	header.Set("Content-Length", strconv.FormatInt(kept.Bytes, 10))
	if _, err := io.Copy(v.w, file); err != nil {
		panic(http.ErrAbortHandler) // breaks the connection, the only way left to say so
	}
	return nil
}

func (p backupPages) resume(v *visit) error {
	_, waiting, err := p.rules.ResumeAfterRestore(v.ctx, v.who.Name)
	if err != nil {
		return err
	}
	if waiting.Count > 0 {
		return v.done("/console/review", "restore_resumed_money", strconv.FormatInt(waiting.Count, 10), bank.Format(waiting.Sum))
	}
	return v.done(backupsPath, "restore_resumed")
}
