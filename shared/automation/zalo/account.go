package zalo

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
)

// account returns the id of an OA that is connected. An empty oa means the shop's only one.
func (a *Action) account(ctx context.Context, oa string) (string, error) {
	accounts, err := a.Tokens.Accounts(ctx)
	if err != nil {
		return "", err
	}
	accounts = slices.DeleteFunc(accounts, func(one token.Account) bool { return one.State == token.Exported || oa != "" && one.OAID != oa })
	switch {
	case len(accounts) > 1:
		return "", errSeveralOAs
	case len(accounts) == 1:
		return accounts[0].OAID, nil
	case oa != "":
		return "", fault.NotFound("unknown_oa", "the Zalo OA %s is not connected; run `tingting zalo connect`", oa)
	}
	return "", fault.NotFound("unknown_oa", "no Zalo OA is connected; run `tingting zalo connect`")
}

func (a *Action) access(ctx context.Context, oa string) (token.Access, error) {
	id, err := a.account(ctx, oa)
	if err != nil {
		return token.Access{}, err
	}
	return a.Tokens.Read(ctx, id)
}

// template asks Zalo what a message's template takes. Zalo's refusal is a *zalo.Failure.
func (a *Action) template(ctx context.Context, message rule.Action) (zalo.Template, error) {
	access, err := a.access(ctx, message.Text("oa"))
	if err != nil {
		return zalo.Template{}, err
	}
	template, failure := a.templates.read(ctx, a.Business, access, message.Text("template"))
	if failure != nil {
		return template, failure
	}
	return template, nil
}

const (
	templateLife    = time.Minute
	templateTimeout = 5 * time.Second
)

// templates remembers Zalo's answers, refusals too, so that a run of messages asks once.
type templates struct {
	mu    sync.Mutex
	known map[string]knownTemplate
}

type knownTemplate struct {
	template zalo.Template
	failure  *zalo.Failure
	token    string
	until    time.Time
}

func (t *templates) read(ctx context.Context, business zalo.Business, access token.Access, id string) (zalo.Template, *zalo.Failure) {
	t.mu.Lock()
	known := t.known[id]
	t.mu.Unlock()
	if known.token == access.Token && time.Now().Before(known.until) && known.template.CheckUsable() == nil {
		return known.template, known.failure
	}

	ctx, cancel := context.WithTimeout(ctx, templateTimeout)
	defer cancel()
	template, failure := business.Template(ctx, access.Token, id)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known == nil {
		t.known = map[string]knownTemplate{}
	}
	t.known[id] = knownTemplate{template, failure, access.Token, time.Now().Add(templateLife)}
	return template, failure
}
