package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/config"
)

const googleKey = "{\n  \"private_key\": \"the private key\"\n}"

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFaultStopsOnlyWhatChecksItsSetting(t *testing.T) {
	t.Setenv("TINGTING_REFRESH_EVERY", "six hours")
	t.Setenv("TINGTING_ZALO_DAILY_LIMIT", "1.000")
	s, err := config.Read(nil, config.Values{
		"TINGTING_GOOGLE_KEY_FILE": "/no/such/file", "TINGTING_OF_THE_NEXT_VERSION": "1", "TINGTING_ENDPOINT_CRM_URL": "crm",
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Check("SEPAY_", "DATABASE_"); err != nil || time.Duration(s.RefreshEvery) != 6*time.Hour || s.ZaloDailyLimit != 500 {
		t.Errorf("%v; every %v, limit %d", err, s.RefreshEvery, s.ZaloDailyLimit)
	}
	for _, prefix := range []string{"REFRESH_", "ZALO_DAILY", "GOOGLE_KEY", "ENDPOINT_"} {
		if err := s.Check(prefix); err == nil || strings.Count(err.Error(), "\n") != 0 || !strings.HasPrefix(err.Error(), "TINGTING_"+prefix) {
			t.Errorf("%s: got %v", prefix, err)
		}
	}
	if err := s.Check(); err == nil || !strings.Contains(err.Error(), "TINGTING_OF_THE_NEXT_VERSION is not a setting") {
		t.Errorf("got %v", err)
	}
}

func TestEndpointsComeFromEverySourceAndAreSecret(t *testing.T) {
	t.Setenv("TINGTING_ENDPOINT_MY_CRM_HEADER", "Authorization: Bearer a-long-credential")
	dotenv := config.Values{"TINGTING_ENDPOINT_MY_CRM_URL": "https://crm.test/hook", "TINGTING_ENDPOINT_URL_URL": "https://old.test"}
	s, err := config.Load(dotenv, config.Values{"TINGTING_ENDPOINT_URL_URL": "https://new.test", "TINGTING_ENDPOINT_URL_SECRET": "whsec_c2VjcmV0"})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]config.Endpoint{
		"my_crm": {URL: "https://crm.test/hook", Header: "Authorization: Bearer a-long-credential"},
		"url":    {URL: "https://new.test", Secret: "whsec_c2VjcmV0"},
	}
	if !reflect.DeepEqual(s.Endpoints, want) || config.Given(dotenv)["TINGTING_ENDPOINT_MY_CRM_HEADER"] == "" {
		t.Errorf("got %+v", s.Endpoints)
	}
	for _, secret := range []string{"https://crm.test/hook", "a-long-credential", "whsec_c2VjcmV0"} {
		if !slices.Contains(s.Secrets(), secret) {
			t.Errorf("%s is not masked", secret)
		}
	}
}

func TestAFileSettingIsReadAndGivesWayToTheDeployedText(t *testing.T) {
	t.Parallel()
	given := config.Values{"TINGTING_GOOGLE_KEY_FILE": file(t, "\uFEFF"+googleKey+"\r\n")}
	s, err := config.From(given)
	if err != nil || s.GoogleKey != googleKey || !slices.Contains(s.Secrets(), "the private key") {
		t.Fatalf("got %+v, %v", s, err)
	}
	inlined, err := config.Inline(given)
	if err != nil || !reflect.DeepEqual(inlined, config.Values{"TINGTING_GOOGLE_KEY": googleKey}) {
		t.Fatalf("got %v, %v", inlined, err)
	}
	if s, err := config.Load(config.Values{"TINGTING_GOOGLE_KEY_FILE": "/on/another/machine"}, inlined); err != nil || s.GoogleKey != googleKey {
		t.Errorf("got %v", err)
	}
}

func TestEachNewFaultIsNamed(t *testing.T) {
	t.Parallel()
	const long = "hush-hush-hush"
	for want, values := range map[string]config.Values{
		"DATABASE_CA_FILE names a file that does not exist": {"TINGTING_DATABASE_CA_FILE": "/hush.crt"},
		"DATABASE_CA_FILE names a file that cannot be read": {"TINGTING_DATABASE_CA_FILE": t.TempDir()},
		"DATABASE_CA_FILE names an empty file":              {"TINGTING_DATABASE_CA_FILE": file(t, "\n")},
		"DATABASE_CA must be the text":                      {"TINGTING_DATABASE_CA": "hush.crt"},
		"DATABASE_PLAN must be one of":                      {"TINGTING_DATABASE_PLAN": "hush"},
		"GOOGLE_KEY must be the JSON":                       {"TINGTING_GOOGLE_KEY_FILE": file(t, `{"web":"hush"}`)},
		"are both set":                                      {"TINGTING_GOOGLE_KEY": googleKey, "TINGTING_GOOGLE_KEY_FILE": "hush"},
		"TINGTING_API_KEY must have at least 12":            {"TINGTING_API_KEY": "1"},
		"SEPAY_API_KEY must have at least 12":               {"TINGTING_SEPAY_API_KEY": "hush"},
		"TINGTING_API_KEY is needed":                        {"TINGTING_OLD_API_KEY": "hush"},
		"must differ from TINGTING_OLD_API_KEY":             {"TINGTING_API_KEY": long + "2", "TINGTING_OLD_API_KEY": long, "TINGTING_ZALO_READ_KEY": long},
		"WOO_SECRET is needed":                              {"TINGTING_WOO_URL": "https://shop.test", "TINGTING_WOO_KEY": "hush"},
		"ENDPOINT_CRM_URL is needed":                        {"TINGTING_ENDPOINT_CRM_SECRET": "hush"},
		"ENDPOINT_CRM_HEADER must be one header":            {"TINGTING_ENDPOINT_CRM_URL": "https://crm.test", "TINGTING_ENDPOINT_CRM_HEADER": "Bearer hush"},
		"TINGTING_ENDPOINT_CRM is not a setting":            {"TINGTING_ENDPOINT_CRM": "https://hush.test"},
		"ZALO_DAILY_LIMIT must be a whole number":           {"TINGTING_ZALO_DAILY_LIMIT": "0"},
	} {
		if _, err := config.From(values); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAShortKeyCanBeReplacedAndMasksNothing(t *testing.T) {
	t.Parallel()
	s, err := config.From(config.Values{"TINGTING_API_KEY": "a-key-that-is-long", "TINGTING_OLD_API_KEY": "1"})
	if err != nil || s.OldAPIKey != "1" || slices.Contains(s.Secrets(), "1") {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAProvidersFreePlanIsAssumedUntilTheShopSaysOtherwise(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"ep-a-pooler.ap-southeast-1.aws.neon.tech", "", "neon-free"},
		{"aws-0-ap-southeast-1.pooler.supabase.com", "", "supabase-free"},
		{"aws-0-ap-southeast-1.pooler.supabase.com", "Paid", "paid"},
		{"127.0.0.1", "", "paid"},
	} {
		s, err := config.From(config.Values{"TINGTING_DATABASE_URL": "postgres://u@" + c[0] + "/d", "TINGTING_DATABASE_PLAN": c[1]})
		if err != nil || s.DatabasePlan != c[2] {
			t.Errorf("%v: got %+v, %v", c, s, err)
		}
	}
}
