package app

import (
	"context"
	"errors"
	"time"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/web/api"
)

type tokens struct{ Tokens *token.Keeper }

// WithTokens builds the refresh function.
func WithTokens(a *App) error {
	if a.Tokens != nil {
		return nil
	}
	if err := a.Settings.Check("ZALO_APP_", "ZALO_PKCE", "ZALO_CODE_VERIFIER", "ZALO_OAUTH_URL", "ZALO_API_URL", "REFRESH_", "ENCRYPTION_KEY"); err != nil {
		return err
	}
	key, err := a.key()
	if err != nil {
		return err
	}
	s := a.Settings
	options := token.Options{
		DB: a.DB, Key: key, Zalo: a.zaloClient(), Store: a.host.Store, StoreFirst: a.host.OnLambda,
		Log: a.Log, WakeAlert: a.host.WakeAlert, WakeRefresh: a.host.WakeRefresh,
		Every: time.Duration(s.RefreshEvery), Settle: time.Duration(s.RefreshSettle),
		PKCE: token.PKCE(s.ZaloPKCE), Verifier: s.ZaloCodeVerifier,
	}
	if s.PublicURL != "" {
		options.CallbackURL = s.PublicURL + "/zalo/callback"
	}
	a.Tokens = token.New(options)
	return nil
}

// zaloClient is nil if Zalo is not set up.
func (a *App) zaloClient() *zalo.Client {
	s := a.Settings
	if s.ZaloAppID == "" {
		return nil
	}
	return &zalo.Client{AppID: s.ZaloAppID, AppSecret: s.ZaloAppSecret, OAuthURL: s.ZaloOAuthURL, APIURL: s.ZaloAPIURL, HTTP: outbound.Client(time.Minute)}
}

func (a *App) zaloBusiness() zalo.Business {
	return zalo.Business{Client: a.zaloClient(), URL: a.Settings.ZaloBusinessURL}
}

func (a *App) zaloRoutes() api.Zalo {
	s, maxUpload := a.Settings, int64(api.MaxUpload)
	if a.host.OnLambda {
		maxUpload = api.MaxLambdaUpload
	}
	return api.Zalo{
		Business: a.zaloBusiness(), MaxUpload: maxUpload,
		Tokens: a.Tokens, ReadKey: s.ZaloReadKey, OldReadKey: s.OldZaloReadKey,
		Language: a.language(), Console: s.AdminPassword != "", Sandbox: a.host.Sandbox,
		VerifierFile: s.ZaloVerifierFile, VerifierContent: s.ZaloVerifierContent,
	}
}

// Refresh is one run of the refresh function.
func (a *App) Refresh(ctx context.Context) error {
	_, err := a.Tokens.Refresh(ctx)
	return errors.Join(err, a.noteOldKey(ctx))
}

// PairWaitsAfter reports whether a refresh that ended with err left a pair in
// escrow for want of the database. The next one should then come soon.
func (a *App) PairWaitsAfter(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	empty, listErr := token.EscrowIn(a.host.Store).IsEmpty(ctx)
	return listErr == nil && !empty && intake.DatabaseAway(ctx, a.DB, err)
}
