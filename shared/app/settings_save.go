package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/token"
)

const tellingLimit = 5 * time.Second

// SaveSettings checks a change, saves it, and brings it into force in this process
// at once. A value that is refused gives a config.Fault, and nothing is saved.
func (a *App) SaveSettings(ctx context.Context, change saved.Change) (saved.Result, error) {
	file, err := a.SettingsFile()
	if err != nil {
		return saved.Result{}, err
	}
	before, after, err := file.Revise(ctx, change.By, func(found saved.Contents) (config.Values, error) { return a.judge(ctx, found, change) })
	if errors.Is(err, saved.ErrStale) { // so that the page is drawn again with what it missed
		return saved.Result{Receipt: a.succession.take(ctx, before).receipt()}, err
	}
	if err != nil {
		return saved.Result{}, err
	}
	now := a.succession.take(ctx, after)
	result := saved.Result{Edits: saved.Edits(before.Values, after.Values), Receipt: now.receipt()}
	if len(result.Edits) == 0 {
		return result, nil
	}
	deadline, bounded := ctx.Deadline()
	if !bounded {
		deadline = time.Now().Add(requestTimeout)
	}
	// Whoever saved cannot stop the telling by hanging up.
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	defer cancel()
	now.Log.InfoContext(ctx, "settings saved", "via", change.By.Via, "person", change.By.Person, "edits", result.Edits)
	if a.host.WakeAfterSave != nil {
		a.host.WakeAfterSave(ctx)
	}
	untold := a.succession.buildWhatWorks(before).tellOfSave(ctx, change.By, result.Edits)
	if untold != nil && touches(result.Edits, "TINGTING_TELEGRAM_", "TINGTING_ZALO_BOT_", "TINGTING_SMTP_", "TINGTING_EMAIL_") {
		now.Log.WarnContext(ctx, "a channel of before, which this save may have mended, was not told", "error", untold)
		untold = a.succession.buildWhatWorks(after).tellOfSave(ctx, change.By, result.Edits)
	}
	result.Unfinished = errors.Join(untold, now.followSave(ctx, result.Edits))
	if result.Unfinished != nil {
		now.Log.WarnContext(ctx, "the settings are saved, but what follows a save is unfinished", "error", result.Unfinished)
	}
	return result, nil
}

// judge returns the saved values after a change, if every function can be built with them.
func (a *App) judge(ctx context.Context, found saved.Contents, change saved.Change) (config.Values, error) {
	environment := a.succession.first.Settings
	next, err := environment.Changed(found.Values, change.Values, change.Ended...)
	if change.Shown != nil && found.Crosses(*change.Shown, change.Values) && (err != nil || !maps.Equal(next, found.Values)) {
		return nil, saved.ErrStale
	}
	if err != nil {
		return nil, err
	}
	edits := saved.Edits(found.Values, next)
	var edited []string
	for _, edit := range edits {
		edited = append(edited, edit.Name)
	}
	for refused := []*config.Fault(nil); ; {
		trial := a.successor(environment.WithSaved(next, refused...), saved.Contents{})
		trial.Log = slog.New(slog.DiscardHandler)
		err := trial.build(everyFunction)
		if err == nil {
			break
		}
		blamed := blameSaved(err, trial.Settings, edited)
		if len(blamed) == 0 {
			break // the fault is the environment's
		}
		if slices.Contains(edited, blamed[0].Name) {
			return nil, blamed[0]
		}
		refused = append(refused, blamed...) // an older fault must not hide one of this change
	}
	if !change.Proof.Allows(edits) {
		return nil, saved.ErrPasswordNeeded
	}
	if refused := askBots(ctx, environment.WithSaved(next), edited); refused != nil {
		return nil, refused
	}
	return next, nil
}

// take brings what this process has saved into force, unless something newer is.
func (s *succession) take(ctx context.Context, contents saved.Contents) *App {
	s.looking.Lock()
	defer s.looking.Unlock()
	if contents.Revision >= s.first.Latest().Saved.Revision {
		s.bringIntoForce(ctx, contents)
	}
	return s.first.Latest()
}

// tellOfSave is called on the App of the settings before the save: a thief would change where the news goes.
func (a *App) tellOfSave(ctx context.Context, by saved.Actor, edits []saved.Edit) error {
	if !slices.ContainsFunc(edits, saved.Edit.Guarded) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, tellingLimit)
	defer cancel()
	language := a.language()
	subject := language.Say("Cài đặt của shop vừa được thay đổi", "The shop's settings have been changed")
	lines := []string{language.Say("Người đổi: %s", "By: %s", by.Say(language))}
	for _, edit := range edits {
		lines = append(lines, edit.Say(language))
	}
	text := strings.Join(append(lines, language.Say(
		"Nếu không phải người của shop làm: đổi ngay mật khẩu chủ shop, rồi sửa lại ở Thêm › Cài đặt.",
		"If nobody from the shop did this: change the owner's password at once, then put it right under More › Settings.")), "\n")

	if err := a.build(WithAlerts); err != nil {
		return err
	}
	var team []alert.Channel
	if s := a.Settings; s.TelegramChatID != s.TelegramAlertChatID {
		chat, err := a.chat("TELEGRAM_CHAT_ID", s.TelegramChatID)
		if err != nil {
			return err
		}
		team = append(team, chat)
	}
	if a.Settings.ZaloBotToken != "" {
		team = append(team, a.zaloBot())
	}
	if err := a.Alerts.Tell(ctx, subject, text, team...); err != nil {
		return fmt.Errorf("tell of the change: %w", err)
	}
	return nil
}

// followUp is what must be done elsewhere when one of some settings gets a new value.
type followUp struct {
	prefixes []string
	do       func(*App, context.Context) error
}

func followUps() []followUp {
	return []followUp{
		{[]string{"TINGTING_TELEGRAM_BOT_TOKEN", "TINGTING_TELEGRAM_CHAT_ID"}, (*App).connectBot},
		{[]string{"TINGTING_WOO_"}, (*App).connectWoo},
		{[]string{"TINGTING_ZALO_APP_"}, (*App).retryHeldChains},
	}
}

func (a *App) followSave(ctx context.Context, edits []saved.Edit) error {
	var errs []error
	for _, f := range followUps() {
		if touches(edits, f.prefixes...) {
			errs = append(errs, f.do(a, ctx))
		}
	}
	return errors.Join(errs...)
}

func touches(edits []saved.Edit, prefixes ...string) bool {
	return slices.ContainsFunc(edits, func(e saved.Edit) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(e.Name, prefix) })
	})
}

func (a *App) connectBot(ctx context.Context) error {
	if a.Settings.TelegramBotToken == "" {
		return nil
	}
	webhook, err := a.BotWebhook()
	if err == nil && a.Settings.PublicURL != "" {
		_, err = webhook.SetUp(ctx)
	}
	// A new bot may be saved before it has joined the chat, but not in silence.
	if refused := askBots(ctx, a.Settings, telegramChats); refused != nil {
		return errors.Join(err, refused)
	}
	return err
}

func (a *App) connectWoo(ctx context.Context) error {
	woo := a.Woo()
	if woo == nil {
		return nil
	}
	_, err := woo.SetUp(ctx)
	return err
}

// retryHeldChains takes a new app secret as the person's word that Retry asks for.
func (a *App) retryHeldChains(ctx context.Context) error {
	if !a.Tokens.Enabled() {
		return nil
	}
	accounts, err := a.Tokens.Accounts(ctx)
	for _, account := range accounts {
		if account.State == token.Held {
			err = errors.Join(err, a.Tokens.Retry(ctx, account.OAID))
		}
	}
	return err
}
