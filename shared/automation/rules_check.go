package automation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/sheet"
	toTelegram "github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/service/telegram"
	"github.com/tingting/tingting/shared/service/zalo"
)

// accept checks a rule that is being saved. One that is off may be ahead of its settings.
func (r *Rules) accept(ctx context.Context, one rule.Rule) (*rule.Program, error) {
	program, err := rule.Compile(one)
	if err != nil || !one.Enabled {
		return program, err
	}
	for i, action := range one.Do {
		if field, err := r.unset(action); err != nil {
			return nil, rule.Invalid(one.Place(i, field), "%v", err)
		}
		if action.Zalo == nil {
			continue
		}
		template, _ := r.Zalo.Template(ctx, action.Zalo.OA, action.Zalo.Template) // one that we may not read passes
		if err := template.CheckNames(parameterNames(action.Zalo)); err != nil {
			return nil, rule.Invalid(one.Place(i, "data"), "%v", err)
		}
	}
	return program, nil
}

func parameterNames(z *rule.Zalo) []string {
	var names []string
	for _, parameter := range z.Data.Fields() {
		names = append(names, parameter.Name)
	}
	return names
}

// Lacks returns the setting without which no action of this kind can be sent, or "".
func (r *Rules) Lacks(kind string) string {
	switch {
	case kind == rule.DoTelegram:
		return toTelegram.Lacks(r.Settings)
	case kind == rule.DoZalo && r.Zalo == nil:
		return "TINGTING_ZALO_APP_ID"
	case kind == rule.DoSheet:
		return sheet.Lacks(r.Settings)
	case kind == rule.DoHTTP && len(r.Settings.Endpoints) == 0:
		return "TINGTING_ENDPOINT_<NAME>_URL"
	}
	return ""
}

// Endpoints lists the names that an http action may give.
func (r *Rules) Endpoints() []string { return slices.Sorted(maps.Keys(r.Settings.Endpoints)) }

func endpointName(h *rule.HTTP) string {
	return strings.ToLower(strings.ReplaceAll(h.Endpoint, "-", "_"))
}

// unset says what the settings lack for an action, and which of its fields that concerns.
func (r *Rules) unset(action rule.Action) (field string, _ error) {
	if action.HTTP == nil {
		if setting := r.Lacks(action.Kind()); setting != "" {
			return "", fmt.Errorf("is off until %s is set", setting)
		}
		return "", nil
	}
	name := endpointName(action.HTTP)
	endpoint, known := r.Settings.Endpoints[name]
	if !known {
		return "endpoint", fmt.Errorf("there is no endpoint %s; set TINGTING_ENDPOINT_%s_URL", name, strings.ToUpper(name))
	}
	for _, key := range []string{r.Settings.APIKey, r.Settings.OldAPIKey} {
		if key != "" && strings.HasSuffix(endpoint.Header, " "+key) {
			return "endpoint", fmt.Errorf("%s carries this shop's own API key, with which a rule could start itself without end", name)
		}
	}
	return "", nil
}

// Connection is what asking an action's service showed.
type Connection struct {
	Kind  string
	Place string
	Found string // what was seen, or what could not be
	// Proven is false if the service does not let us look.
	Proven bool
	Err    error
}

// Connections asks each service that a rule uses whether the rule would work. It sends and changes nothing.
func (r *Rules) Connections(ctx context.Context, one rule.Rule) []Connection {
	var all []Connection
	for i, action := range one.Do {
		c := Connection{Kind: action.Kind(), Place: one.Place(i, ""), Proven: true}
		_, c.Err = r.unset(action)
		switch {
		case c.Err != nil:
		case action.Telegram != nil:
			c.Found, c.Err = r.findChat(ctx, action.Telegram.Chat)
		case action.Zalo != nil:
			c.Found, c.Proven, c.Err = r.findTemplate(ctx, action.Zalo)
		case action.Sheet != nil:
			c.Found, c.Err = r.findSpreadsheet(ctx, action.Sheet.Spreadsheet)
		case action.HTTP != nil:
			c.Found, c.Proven = "the endpoint "+endpointName(action.HTTP)+" is set; only a call can prove it", false
		default:
			continue
		}
		all = append(all, c)
	}
	return all
}

func (r *Rules) findChat(ctx context.Context, id string) (string, error) {
	if id == "" {
		id = r.Settings.TelegramChatID
	}
	client, err := telegram.New(r.Settings.TelegramURL, r.Settings.TelegramBotToken)
	if err != nil {
		return "", err
	}
	chat, err := telegram.ParseChat(id)
	if err != nil {
		return "", err
	}
	info, err := client.GetChat(ctx, chat)
	if err != nil {
		return "", fmt.Errorf("the bot cannot see the chat %s; add it there, or send it /start: %w", id, err)
	}
	return fmt.Sprintf("the bot sees the %s %q", info.Type, info.Title), nil
}

func (r *Rules) findTemplate(ctx context.Context, z *rule.Zalo) (found string, proven bool, err error) {
	template, err := r.Zalo.Template(ctx, z.OA, z.Template)
	if failure, ok := errors.AsType[*zalo.Failure](err); ok && zalo.RemedyFor(failure) == zalo.FixSetUp {
		return fmt.Sprintf("the app may not read the template %s, so its values are checked only by Zalo (%v)", z.Template, failure), false, nil
	}
	if err != nil {
		return "", false, fmt.Errorf("template %s: %w", z.Template, err)
	}
	return "the template " + z.Template + " takes these values", true, errors.Join(template.CheckUsable(), template.CheckNames(parameterNames(z)))
}

func (r *Rules) findSpreadsheet(ctx context.Context, id string) (string, error) {
	client, err := sheet.Open(r.Settings)
	if err != nil {
		return "", err
	}
	_, err = client.Tabs(ctx, id)
	return client.Email + " can open the spreadsheet; it must be an Editor there", err
}

// GoogleAccount is whom a spreadsheet must be shared with, or "" without a usable key.
func (r *Rules) GoogleAccount() string {
	client, err := sheet.Open(r.Settings)
	if err != nil {
		return ""
	}
	return client.Email
}
