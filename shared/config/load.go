package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"
)

// Values are settings by name, from a .env file or from Secrets Manager.
type Values map[string]string

// Load returns checked settings: those of the .env file, overridden by the
// environment, overridden by the secret. Either Values may be nil.
func Load(dotenv, secret Values) (*Settings, error) { return checked(Read(dotenv, secret)) }

// Read is Load without Check, for a function that checks only what it uses.
func Read(dotenv, secret Values) (*Settings, error) {
	var s Settings
	if err := s.set(dotenv); err != nil {
		return nil, err
	}
	var environment Settings
	if err := envconfig.Process("", &environment); err != nil {
		if e, ok := errors.AsType[*envconfig.ParseError](err); ok {
			return nil, fmt.Errorf("%s %w", e.KeyName, e.Err)
		}
		return nil, err
	}
	mine := s.variables()
	for i, v := range environment.variables() {
		if !v.value.IsZero() {
			mine[i].value.Set(v.value)
		}
	}
	return s.finish(secret)
}

// From returns checked settings made of values alone, ignoring the environment.
func From(values Values) (*Settings, error) { return checked(new(Settings).finish(values)) }

func checked(s *Settings, err error) (*Settings, error) {
	if err != nil {
		return nil, err
	}
	if err := s.Check(); err != nil {
		return nil, err
	}
	return s, nil
}

// Given returns the settings of the .env file, overridden by the environment,
// as a person gave them: unchecked, and without defaults or empty ones.
func Given(dotenv Values) Values {
	given := Values{}
	give := func(name, value string) {
		if value = strings.TrimSpace(value); value != "" && strings.HasPrefix(strings.ToUpper(name), "TINGTING_") {
			given[name] = value
		}
	}
	for name, value := range dotenv {
		give(name, value)
	}
	for _, name := range Names() {
		give(name, os.Getenv(name))
	}
	return given
}

// SecretID returns the Secrets Manager secret that Load should be given, or "".
func SecretID(dotenv Values) string { return Given(dotenv)["TINGTING_SECRET_ID"] }

func (s *Settings) finish(last Values) (*Settings, error) {
	if err := s.set(last); err != nil {
		return nil, err
	}
	for _, v := range s.variables() {
		if text, ok := v.value.Addr().Interface().(*string); ok {
			*text = strings.TrimSpace(*text)
		}
	}
	s.fillDefaults()
	return s, nil
}

func (s *Settings) set(values Values) error {
	known := Names()
	for name := range values {
		// A misspelt name would silently turn its feature off.
		if strings.HasPrefix(strings.ToUpper(name), "TINGTING_") && !slices.Contains(known, name) {
			return fmt.Errorf("%s is not a setting; see docs/settings.md for the names", name)
		}
	}
	for _, v := range s.variables() {
		value := strings.TrimSpace(values[v.name])
		if value == "" {
			continue
		}
		if decoder, ok := v.value.Addr().Interface().(envconfig.Decoder); !ok {
			v.value.SetString(value)
		} else if err := decoder.Decode(value); err != nil {
			return fmt.Errorf("%s %w", v.name, err)
		}
	}
	return nil
}

func (s *Settings) fillDefaults() {
	fill(&s.Listen, "127.0.0.1:8080")
	fill(&s.DataDir, ".tingting")
	fill(&s.Language, "vi")
	fill(&s.Stack, DefaultStack)
	fill(&s.TelegramAlertChatID, s.TelegramChatID)
	fill(&s.ZaloPKCE, "request")
	fill(&s.RefreshEvery, Duration(6*time.Hour))
	fill(&s.RefreshSettle, Duration(10*time.Minute))
	fill(&s.TelegramURL, DefaultTelegramURL)
	fill(&s.ZaloOAuthURL, "https://oauth.zaloapp.com")
	fill(&s.ZaloAPIURL, "https://openapi.zalo.me")
	fill(&s.SepayURL, "https://userapi.sepay.vn")
	fill(&s.CassoURL, "https://oauth.casso.vn")
	s.Language, s.ZaloPKCE = strings.ToLower(s.Language), strings.ToLower(s.ZaloPKCE)
	for _, base := range []*string{&s.PublicURL, &s.TelegramURL, &s.ZaloOAuthURL, &s.ZaloAPIURL, &s.SepayURL, &s.CassoURL} {
		*base = strings.TrimRight(*base, "/")
	}
}

func fill[T comparable](setting *T, value T) {
	var unset T
	if *setting == unset {
		*setting = value
	}
}
