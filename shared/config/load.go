package config

import (
	"cmp"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Values are settings by their full names.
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

// readEnvironment reads every setting as text, so that no value makes it fail.
// Of a family it takes misspelt names too, so that Check reports them.
func readEnvironment() (Values, error) {
	fixed, families := catalogue()
	fields := make([]reflect.StructField, len(fixed))
	for i, setting := range fixed {
		fields[i] = reflect.StructField{Name: setting.Name, Type: reflect.TypeFor[string]()}
	}
	texts := reflect.New(reflect.StructOf(fields))
	if err := envconfig.Process("", texts.Interface()); err != nil {
		return nil, err
	}
	values := Values{}
	for i, setting := range fixed {
		values[setting.Name] = texts.Elem().Field(i).String()
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if slices.ContainsFunc(families, func(f family) bool { return strings.HasPrefix(name, f.prefix) }) {
			values[name] = value
		}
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
	s := &Settings{environment: merge(layers...)}
	s.unreadable = readFiles(s.environment)
	s.fill(settingsOf(s.environment))
	return s
}

// fill gives these settings' fields their values. A text that cannot be read
// leaves the default, and Check reports it.
func (s *Settings) fill(settings []Setting) {
	fields := reflect.ValueOf(s).Elem()
	_, families := catalogue()
	for _, f := range families {
		fields.FieldByIndex(f.field.Index).Set(reflect.MakeMap(f.field.Type))
	}
	for _, setting := range settings {
		text := s.Text(setting.Name)
		if setting.awaits != "" && s.IsSaved(setting.Name) && s.Text(setting.awaits) == "" {
			text = ""
		}
		value, fault := setting.read(cmp.Or(text, setting.Default))
		if fault != nil {
			value, _ = setting.read(setting.Default)
		}
		field := fields.Field(setting.field)
		if setting.Member == "" {
			field.Set(value)
			continue
		}
		key, member := reflect.ValueOf(strings.ToLower(setting.Member)), reflect.New(field.Type().Elem()).Elem()
		if sofar := field.MapIndex(key); sofar.IsValid() {
			member.Set(sofar)
		}
		member.Field(setting.part).Set(value)
		field.SetMapIndex(key, member)
	}
	if s.Domain = strings.ToLower(s.Domain); s.Domain != "" {
		s.Listen, s.PublicURL = cmp.Or(s.Text(namePrefix+"LISTEN"), ":443"), cmp.Or(s.PublicURL, "https://"+s.Domain)
	}
	s.TelegramAlertChatID = cmp.Or(s.TelegramAlertChatID, s.TelegramChatID)
	s.DatabasePlan = cmp.Or(s.DatabasePlan, likelyPlan(s.DatabaseURL))
	s.Purpose = cmp.Or(s.Purpose, s.likelyPurpose())
	s.faults = s.findFaults()
}

// read returns the value of the setting's field.
func (s Setting) read(text string) (reflect.Value, *reason) {
	switch {
	case text == "":
		return reflect.Zero(s.kind), nil
	case s.kind == reflect.TypeFor[Duration]():
		if parsed, err := time.ParseDuration(text); err == nil && parsed > 0 {
			return reflect.ValueOf(Duration(parsed)), nil
		}
		return reflect.Value{}, &reason{"phải là thời gian kèm đơn vị, như 6h hoặc 10m", "must be a positive time with its unit, such as 6h or 10m"}
	case s.kind == reflect.TypeFor[Amount]():
		if parsed, err := bank.ReadOptionalAmount(text); err == nil {
			return reflect.ValueOf(Amount(parsed)), nil
		}
		return reflect.Value{}, &reason{"phải là một số tiền, như 200000 hoặc 200k", "must be an amount, such as 200000 or 200k"}
	case s.kind == reflect.TypeFor[int]():
		if parsed, err := strconv.ParseInt(text, 10, 32); err == nil && parsed > 0 {
			return reflect.ValueOf(int(parsed)), nil
		}
		return reflect.Value{}, &reason{"phải là số lớn hơn 0, chỉ gồm chữ số, như 1000", "must be a whole number above 0, in digits only, such as 1000"}
	case len(s.Choices) > 0:
		if text = strings.ToLower(text); !slices.Contains(s.Choices, text) {
			choices := strings.Join(s.Choices, ", ")
			return reflect.Value{}, &reason{"phải là một trong: " + choices, "must be one of: " + choices}
		}
	case s.check == "site":
		text = strings.TrimRight(text, "/")
	}
	return reflect.ValueOf(text), nil
}

// likelyPurpose takes a shop with a Zalo app, and nothing that concerns money, to want only its token.
func (s *Settings) likelyPurpose() string {
	money := cmp.Or(s.Bank, s.SepayAPIKey, s.SepayHMACSecret, s.SepayAPIToken, s.CassoSecureToken, s.CassoHMACSecret, s.CassoAPIKey, s.PayosChecksumKey, s.WooURL)
	if s.ZaloAppID != "" && money == "" {
		return "zalo"
	}
	return "payments"
}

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
