package config

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"
)

const namePrefix = "TINGTING_"

// Values are settings by name, from a .env file or from Secrets Manager.
type Values map[string]string

// Load returns checked settings: those of the .env file, overridden by the
// environment, overridden by the secret. Either Values may be nil.
func Load(dotenv, secret Values) (*Settings, error) { return checked(Read(dotenv, secret)) }

// Read is Load without Check, for a function that checks only what it uses. No
// value makes it fail.
func Read(dotenv, secret Values) (*Settings, error) {
	environment, err := readEnvironment()
	if err != nil {
		return nil, err
	}
	return parse(dotenv, environment, secret), nil
}

// From returns checked settings made of values alone, ignoring the environment.
func From(values Values) (*Settings, error) { return checked(parse(values), nil) }

func readEnvironment() (Values, error) {
	var s Settings
	if err := envconfig.Process("", &s); err != nil {
		return nil, err
	}
	values := endpointsInEnvironment()
	for _, v := range s.variables() {
		values[v.name] = *v.text
	}
	return values, nil
}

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
	environment, _ := readEnvironment() // every field that it reads is text, so it cannot fail
	return merge(dotenv, environment)
}

// SecretID returns the Secrets Manager secret that Load should be given, or "".
func SecretID(dotenv Values) string { return Given(dotenv)["TINGTING_SECRET_ID"] }

// merge lets each layer override those before it. A setting and its _FILE form count as one.
func merge(layers ...Values) Values {
	merged := Values{}
	for _, layer := range layers {
		given := Values{}
		for name, value := range layer {
			if value = strings.TrimSpace(value); value != "" && strings.HasPrefix(strings.ToUpper(name), namePrefix) {
				given[name] = value
			}
		}
		for _, name := range fileSettings {
			if given[name] != "" || given[name+fileSuffix] != "" {
				delete(merged, name)
				delete(merged, name+fileSuffix)
			}
		}
		maps.Copy(merged, given)
	}
	return merged
}

func parse(layers ...Values) *Settings {
	values := merge(layers...)
	s := &Settings{unreadable: readFiles(values)}
	for _, v := range s.variables() {
		*v.text = values[v.name]
		delete(values, v.name)
	}
	s.Endpoints = takeEndpoints(values)
	s.unknown = slices.Sorted(maps.Keys(values))

	s.RefreshEvery = s.duration("REFRESH_EVERY", s.RefreshEveryText, 6*time.Hour)
	s.RefreshSettle = s.duration("REFRESH_SETTLE", s.RefreshSettleText, 10*time.Minute)
	s.ZaloDailyLimit = s.count("ZALO_DAILY_LIMIT", s.ZaloDailyLimitText, 500)
	s.fillDefaults()
	return s
}

func (s *Settings) duration(name, text string, byDefault time.Duration) Duration {
	if parsed, err := time.ParseDuration(text); err == nil && parsed > 0 {
		return Duration(parsed)
	}
	if text != "" {
		s.unreadable = append(s.unreadable, refusal{name, "must be a positive time with its unit, such as 6h or 10m"})
	}
	return Duration(byDefault)
}

func (s *Settings) count(name, text string, byDefault int) int {
	if parsed, err := strconv.ParseInt(text, 10, 32); err == nil && parsed > 0 {
		return int(parsed)
	}
	if text != "" {
		s.unreadable = append(s.unreadable, refusal{name, "must be a whole number above 0, in digits only, such as 1000"})
	}
	return byDefault
}

func (s *Settings) fillDefaults() {
	fill(&s.Listen, "127.0.0.1:8080")
	fill(&s.DataDir, ".tingting")
	fill(&s.Language, "vi")
	fill(&s.Stack, DefaultStack)
	fill(&s.TelegramAlertChatID, s.TelegramChatID)
	s.DatabasePlan = cmp.Or(strings.ToLower(s.DatabasePlan), likelyPlan(s.DatabaseURL))
	fill(&s.WooKeysIn, "header")
	fill(&s.ZaloPKCE, "request")
	fill(&s.TelegramURL, DefaultTelegramURL)
	fill(&s.ZaloOAuthURL, "https://oauth.zaloapp.com")
	fill(&s.ZaloAPIURL, "https://openapi.zalo.me")
	fill(&s.SepayURL, "https://userapi.sepay.vn")
	fill(&s.CassoURL, "https://oauth.casso.vn")
	fill(&s.ZaloBusinessURL, "https://business.openapi.zalo.me")
	fill(&s.SheetsURL, "https://sheets.googleapis.com")
	fill(&s.GoogleTokenURL, "https://oauth2.googleapis.com")
	s.Language, s.ZaloPKCE, s.WooKeysIn = strings.ToLower(s.Language), strings.ToLower(s.ZaloPKCE), strings.ToLower(s.WooKeysIn)
	for _, base := range []*string{
		&s.PublicURL, &s.TelegramURL, &s.ZaloOAuthURL, &s.ZaloAPIURL, &s.SepayURL, &s.CassoURL,
		&s.ZaloBusinessURL, &s.SheetsURL, &s.GoogleTokenURL, &s.WooURL,
	} {
		*base = strings.TrimRight(*base, "/")
	}
}

func fill(setting *string, byDefault string) { *setting = cmp.Or(*setting, byDefault) }

// likelyPlan assumes the free plan of a provider that has one: a needless warning
// costs less than a missing one.
func likelyPlan(databaseURL string) string {
	switch {
	case strings.Contains(databaseURL, ".neon.tech"):
		return "neon-free"
	case strings.Contains(databaseURL, ".supabase.co"):
		return "supabase-free"
	}
	return "paid"
}
