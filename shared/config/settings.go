// Package config reads the settings. A feature whose settings are absent is
// off, one that is half set is an error, and no error quotes a value.
package config

import (
	"reflect"
	"time"
)

// Settings are the TINGTING_ variables. An empty one counts as unset.
type Settings struct {
	DatabaseURL    string `envconfig:"TINGTING_DATABASE_URL" secret:"true"`
	DatabaseCA     string `envconfig:"TINGTING_DATABASE_CA"`
	DatabaseCAFile string `envconfig:"TINGTING_DATABASE_CA_FILE"` // read into DatabaseCA
	DatabasePlan   string `envconfig:"TINGTING_DATABASE_PLAN"`
	Listen         string `envconfig:"TINGTING_LISTEN"`
	DataDir        string `envconfig:"TINGTING_DATA_DIR"`
	PublicURL      string `envconfig:"TINGTING_PUBLIC_URL"`
	Language       string `envconfig:"TINGTING_LANGUAGE"`

	EncryptionKey string `envconfig:"TINGTING_ENCRYPTION_KEY" secret:"true"`
	APIKey        string `envconfig:"TINGTING_API_KEY" secret:"true"`
	ZaloReadKey   string `envconfig:"TINGTING_ZALO_READ_KEY" secret:"true"`
	AdminPassword string `envconfig:"TINGTING_ADMIN_PASSWORD" secret:"true"`

	OldEncryptionKey string `envconfig:"TINGTING_OLD_ENCRYPTION_KEY" secret:"true"`
	OldAPIKey        string `envconfig:"TINGTING_OLD_API_KEY" secret:"true"`
	OldZaloReadKey   string `envconfig:"TINGTING_OLD_ZALO_READ_KEY" secret:"true"`
	OldForwardSecret string `envconfig:"TINGTING_OLD_FORWARD_SECRET" secret:"true"`

	SepayAPIKey      string `envconfig:"TINGTING_SEPAY_API_KEY" secret:"true"`
	SepayHMACSecret  string `envconfig:"TINGTING_SEPAY_HMAC_SECRET" secret:"true"`
	SepayAPIToken    string `envconfig:"TINGTING_SEPAY_API_TOKEN" secret:"true"`
	CassoSecureToken string `envconfig:"TINGTING_CASSO_SECURE_TOKEN" secret:"true"`
	CassoHMACSecret  string `envconfig:"TINGTING_CASSO_HMAC_SECRET" secret:"true"`
	CassoAPIKey      string `envconfig:"TINGTING_CASSO_API_KEY" secret:"true"`
	PayosChecksumKey string `envconfig:"TINGTING_PAYOS_CHECKSUM_KEY" secret:"true"`

	Bank          string `envconfig:"TINGTING_BANK"`
	BankAccount   string `envconfig:"TINGTING_BANK_ACCOUNT"`
	MemoPrefix    string `envconfig:"TINGTING_MEMO_PREFIX"`
	OtherAccounts string `envconfig:"TINGTING_OTHER_ACCOUNTS"`
	ShopName      string `envconfig:"TINGTING_SHOP_NAME"`
	BankHolder    string `envconfig:"TINGTING_BANK_HOLDER"`

	TelegramBotToken    string `envconfig:"TINGTING_TELEGRAM_BOT_TOKEN" secret:"true"`
	TelegramChatID      string `envconfig:"TINGTING_TELEGRAM_CHAT_ID"`
	TelegramAlertChatID string `envconfig:"TINGTING_TELEGRAM_ALERT_CHAT_ID"`

	// The path of an n8n webhook is often its only key.
	ForwardURL    string `envconfig:"TINGTING_FORWARD_URL" secret:"true"`
	ForwardSecret string `envconfig:"TINGTING_FORWARD_SECRET" secret:"true"`
	ForwardEvents string `envconfig:"TINGTING_FORWARD_EVENTS"`

	GoogleKey     string `envconfig:"TINGTING_GOOGLE_KEY" secret:"true"`
	GoogleKeyFile string `envconfig:"TINGTING_GOOGLE_KEY_FILE"` // read into GoogleKey

	WooURL           string `envconfig:"TINGTING_WOO_URL"`
	WooKey           string `envconfig:"TINGTING_WOO_KEY" secret:"true"`
	WooKeysIn        string `envconfig:"TINGTING_WOO_KEYS_IN"`
	WooSecret        string `envconfig:"TINGTING_WOO_SECRET" secret:"true"`
	WooWebhookSecret string `envconfig:"TINGTING_WOO_WEBHOOK_SECRET" secret:"true"`

	ZaloAppID           string `envconfig:"TINGTING_ZALO_APP_ID"`
	ZaloAppSecret       string `envconfig:"TINGTING_ZALO_APP_SECRET" secret:"true"`
	ZaloPKCE            string `envconfig:"TINGTING_ZALO_PKCE"`
	ZaloCodeVerifier    string `envconfig:"TINGTING_ZALO_CODE_VERIFIER" secret:"true"`
	ZaloVerifierFile    string `envconfig:"TINGTING_ZALO_VERIFIER_FILE"`
	ZaloVerifierContent string `envconfig:"TINGTING_ZALO_VERIFIER_CONTENT"`
	ZaloDailyLimitText  string `envconfig:"TINGTING_ZALO_DAILY_LIMIT"`
	RefreshEveryText    string `envconfig:"TINGTING_REFRESH_EVERY"`
	RefreshSettleText   string `envconfig:"TINGTING_REFRESH_SETTLE"`

	TelegramURL     string `envconfig:"TINGTING_TELEGRAM_URL"`
	ZaloOAuthURL    string `envconfig:"TINGTING_ZALO_OAUTH_URL"`
	ZaloAPIURL      string `envconfig:"TINGTING_ZALO_API_URL"`
	SepayURL        string `envconfig:"TINGTING_SEPAY_URL"`
	CassoURL        string `envconfig:"TINGTING_CASSO_URL"`
	ZaloBusinessURL string `envconfig:"TINGTING_ZALO_BUSINESS_URL"`
	SheetsURL       string `envconfig:"TINGTING_SHEETS_URL"`
	GoogleTokenURL  string `envconfig:"TINGTING_GOOGLE_TOKEN_URL"`

	SecretID   string `envconfig:"TINGTING_SECRET_ID"`
	Stack      string `envconfig:"TINGTING_STACK"`
	Region     string `envconfig:"TINGTING_REGION"`
	AlertEmail string `envconfig:"TINGTING_ALERT_EMAIL"`

	// Parsed from their texts above. A text that cannot be read leaves the default, and Check reports it.
	ZaloDailyLimit int      `ignored:"true"`
	RefreshEvery   Duration `ignored:"true"`
	RefreshSettle  Duration `ignored:"true"`

	Endpoints map[string]Endpoint `ignored:"true"` // by lower-case name

	unknown    []string // names that are no setting
	unreadable []refusal
}

// The defaults that are needed before all settings can be checked.
const (
	DefaultStack       = "tingting"
	DefaultTelegramURL = "https://api.telegram.org"
)

// Duration is a setting such as 6h or 10m.
type Duration time.Duration

// variable is one field of Settings.
type variable struct {
	name   string
	secret bool
	text   *string
}

func (s *Settings) variables() []variable {
	var all []variable
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if name := field.Tag.Get("envconfig"); name != "" {
			all = append(all, variable{name, field.Tag.Get("secret") != "", value.Addr().Interface().(*string)})
		}
	}
	return all
}

// Names returns the name of every setting but the endpoints', which the shop chooses.
func Names() []string {
	var names []string
	for _, v := range new(Settings).variables() {
		names = append(names, v.name)
	}
	return names
}
