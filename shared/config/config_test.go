package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/config"
)

func dotenv(t *testing.T, text string) (config.Values, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.ReadDotenv(path)
}

func TestSecretOverridesEnvironmentWhichOverridesDotenv(t *testing.T) {
	t.Setenv("DATABASE_URL", "postgres://another/program")
	t.Setenv("TINGTING_API_KEY", "from the environment")
	t.Setenv("TINGTING_SEPAY_API_KEY", "also from the environment")
	t.Setenv("TINGTING_LANGUAGE", "")
	t.Setenv("TINGTING_REFRESH_EVERY", "")
	s, err := config.Load(
		config.Values{"TINGTING_API_KEY": "from the file", "TINGTING_LANGUAGE": "EN"},
		config.Values{"TINGTING_SEPAY_API_KEY": " from the secret\n"})
	if err != nil {
		t.Fatal(err)
	}
	if s.APIKey != "from the environment" || s.SepayAPIKey != "from the secret" || s.Language != "en" ||
		s.DatabaseURL != "" || time.Duration(s.RefreshEvery) != 6*time.Hour {
		t.Errorf("got %+v", s)
	}
}

func TestAFaultNamesItsVariableAndNoValue(t *testing.T) {
	for want, values := range map[string]config.Values{
		"TINGTING_TELEGRAM_CHAT_ID is needed": {"TINGTING_TELEGRAM_BOT_TOKEN": "hush"},
		"TINGTING_FORWARD_URL must be":        {"TINGTING_FORWARD_URL": "shop.example/hush", "TINGTING_FORWARD_SECRET": "hush"},
		"TINGTING_ENCRYPTION_KEY is needed":   {"TINGTING_ZALO_APP_ID": "1", "TINGTING_ZALO_APP_SECRET": "hush"},
		"TINGTING_API_KEY must differ":        {"TINGTING_API_KEY": "hush", "TINGTING_ZALO_READ_KEY": "hush"},
		"TINGTING_REFRESH_EVERY must be a":    {"TINGTING_REFRESH_EVERY": "hush"},
		"TINGTING_REFRESH_EVERY must be at":   {"TINGTING_REFRESH_EVERY": "48h"},
		"TINGTING_SEPAY_APIKEY is not":        {"TINGTING_SEPAY_APIKEY": "hush"},
	} {
		if _, err := config.From(values); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDotenvAsEditorsSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"plain":        "K=pa$WORD",
		"BOM and CRLF": "\uFEFFK=pa$WORD\r\n\r\n",
		"UTF-16":       "\xff\xfeK\x00=\x00p\x00a\x00$\x00W\x00O\x00R\x00D\x00",
		"shell style":  "# keys\nexport K = \"pa$WORD\"  # mine\n",
	} {
		if values, err := dotenv(t, text); err != nil || values["K"] != "pa$WORD" {
			t.Errorf("%s: got %q, %v", name, values, err)
		}
	}
}

func TestABrokenDotenvLineIsNamedAndNotQuoted(t *testing.T) {
	for _, line := range []string{`K="hush`, "hush", "TINGTING_API_KEY=“hush”", "K=hush\xe9"} {
		if _, err := dotenv(t, "A=1\n"+line+"\nB=hush\n"); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestADotenvLineThatIsPlainlyOursIsPointedOut(t *testing.T) {
	for name, meant := range map[string]string{
		"SEPAY_API_KEY": "SEPAY_API_KEY", "bank_account": "BANK_ACCOUNT", "TINGTNG_SHOP_NAME": "SHOP_NAME", "TINGTONG_DOMAIN": "DOMAIN",
		"TING_TING_API_KEY": "API_KEY", "TINGTIGN_HOOK_FORM_KEY": "HOOK_FORM_KEY", "TINGTINGLANGUAGE": "LANGUAGE",
	} {
		values, err := dotenv(t, "TINGTING_"+meant+"=\n"+name+"=hush\n")
		said := strings.Join(config.Misnamed(values), "\n")
		if err != nil || !strings.HasPrefix(said, name) || !strings.HasSuffix(said, "write TINGTING_"+meant) || strings.Contains(said, "hush") {
			t.Errorf("%s: got %q, %v", name, said, err)
		}
	}
	others := strings.Fields(`AWS_REGION=a AWS_PROFILE=a REGION=a DATABASE_URL=a TESTING_DATABASE_URL=a LANGUAGE=a API_KEY=a N8N_ENCRYPTION_KEY=a
		ENDPOINT_S3_URL=a HTTPS_PROXY=a SHOP_NAME= TELEGRAM_BOT_TOKEN=a TINGTING_TELEGRAM_BOT_TOKEN=b`)
	if values, err := dotenv(t, strings.Join(others, "\n")); err != nil || len(config.Misnamed(values)) > 0 {
		t.Errorf("another program's lines: %q, %v", config.Misnamed(values), err)
	}
}
