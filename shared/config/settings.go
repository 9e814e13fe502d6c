// Package config names, reads and checks the settings. They have two layers: the
// environment, and under it what the owner has saved. A feature whose settings
// are absent is off, one that is half set is a fault, and no fault quotes a value.
package config

import "time"

// Settings are the TINGTING_ variables. An empty one counts as unset.
//
// This is the one list of them. A field is a string, an int, an Amount or a Duration, or a
// map for a family such as ENDPOINT_<NAME>_URL. Its tags say:
//
//	group    the console's page for it. Without one, only the environment gives it
//	label    its name on that page, as "Vietnamese|English"
//	secret   it is never shown or logged, and is guarded
//	guarded  changing it takes the owner's password, and is told to the team
//	address  Tingting calls it, so a saved one must have TLS and a public IP
//	with     it is in the layer of this setting, and is entered again if that is an address and changes
//	needs    the settings that must be set with it
//	awaits   like needs, but it may be saved first. It is empty until then
//	check    its line in checks
//	oneof    its choices
//	else     its default
type Settings struct {
	DatabaseURL    string `envconfig:"TINGTING_DATABASE_URL" secret:"true"`
	DatabaseCA     string `envconfig:"TINGTING_DATABASE_CA" check:"certificate"`
	DatabaseCAFile string `envconfig:"TINGTING_DATABASE_CA_FILE"` // read into DatabaseCA
	Listen         string `envconfig:"TINGTING_LISTEN" check:"host and port" else:"127.0.0.1:8080"`
	DataDir        string `envconfig:"TINGTING_DATA_DIR" else:".tingting"`
	PublicURL      string `envconfig:"TINGTING_PUBLIC_URL" check:"site"`
	Domain         string `envconfig:"TINGTING_DOMAIN" check:"domain"`

	EncryptionKey    string `envconfig:"TINGTING_ENCRYPTION_KEY" secret:"true"`
	OldEncryptionKey string `envconfig:"TINGTING_OLD_ENCRYPTION_KEY" secret:"true" needs:"ENCRYPTION_KEY"`
	AdminPassword    string `envconfig:"TINGTING_ADMIN_PASSWORD" secret:"true" check:"key" needs:"ENCRYPTION_KEY"`

	ShopName     string `envconfig:"TINGTING_SHOP_NAME" group:"shop" check:"line" label:"Tên shop|The shop's name"`
	Language     string `envconfig:"TINGTING_LANGUAGE" group:"shop" oneof:"vi en" else:"vi" label:"Ngôn ngữ|Language"`
	Purpose      string `envconfig:"TINGTING_PURPOSE" group:"shop" oneof:"payments zalo" label:"Dùng Tingting để|Tingting is used for"`
	DatabasePlan string `envconfig:"TINGTING_DATABASE_PLAN" group:"shop" oneof:"neon-free supabase-free paid" label:"Gói cơ sở dữ liệu|The database's plan"`

	Bank          string `envconfig:"TINGTING_BANK" group:"bank" guarded:"true" check:"bank" needs:"BANK_ACCOUNT" label:"Ngân hàng|Bank"`
	BankAccount   string `envconfig:"TINGTING_BANK_ACCOUNT" group:"bank" guarded:"true" check:"account" needs:"BANK" label:"Số tài khoản|Account number"`
	BankHolder    string `envconfig:"TINGTING_BANK_HOLDER" group:"bank" guarded:"true" check:"line" label:"Tên chủ tài khoản|Account holder"`
	MemoPrefix    string `envconfig:"TINGTING_MEMO_PREFIX" group:"bank" guarded:"true" check:"memo prefix" needs:"BANK" label:"Chữ đứng trước mã đơn|Text before an order's code"`
	OtherAccounts string `envconfig:"TINGTING_OTHER_ACCOUNTS" group:"bank" guarded:"true" check:"accounts" needs:"BANK" label:"Tài khoản khác|Other accounts"`

	CounterSalesUpTo Amount `envconfig:"TINGTING_COUNTER_SALES_UP_TO" group:"shop" label:"Tự ghi là bán lẻ đến|Counter sales up to"`

	SepayAPIKey      string `envconfig:"TINGTING_SEPAY_API_KEY" group:"sepay" secret:"true" check:"key" label:"API Key của webhook SePay|SePay's webhook API Key"`
	SepayHMACSecret  string `envconfig:"TINGTING_SEPAY_HMAC_SECRET" group:"sepay" secret:"true" with:"SEPAY_API_KEY" label:"Khoá HMAC của webhook SePay|SePay's webhook HMAC secret"`
	SepayAPIToken    string `envconfig:"TINGTING_SEPAY_API_TOKEN" group:"sepay" secret:"true" label:"API token của SePay|SePay's API token"`
	CassoSecureToken string `envconfig:"TINGTING_CASSO_SECURE_TOKEN" group:"casso" secret:"true" check:"key" label:"Key bảo mật của webhook Casso|Casso's webhook key"`
	CassoHMACSecret  string `envconfig:"TINGTING_CASSO_HMAC_SECRET" group:"casso" secret:"true" with:"CASSO_SECURE_TOKEN" label:"Key của Casso Webhook V2|The key of Casso's Webhook V2"`
	CassoAPIKey      string `envconfig:"TINGTING_CASSO_API_KEY" group:"casso" secret:"true" label:"API key của Casso|Casso's API key"`
	PayosChecksumKey string `envconfig:"TINGTING_PAYOS_CHECKSUM_KEY" group:"payos" secret:"true" label:"Checksum Key của payOS|payOS's Checksum Key"`

	OldSepayAPIKey      string `envconfig:"TINGTING_OLD_SEPAY_API_KEY" group:"sepay" secret:"true" with:"SEPAY_API_KEY" needs:"SEPAY_API_KEY" label:"API Key cũ của webhook SePay|SePay's old webhook API Key"`
	OldSepayHMACSecret  string `envconfig:"TINGTING_OLD_SEPAY_HMAC_SECRET" group:"sepay" secret:"true" with:"SEPAY_API_KEY" needs:"SEPAY_HMAC_SECRET" label:"Khoá HMAC cũ của webhook SePay|SePay's old webhook HMAC secret"`
	OldCassoSecureToken string `envconfig:"TINGTING_OLD_CASSO_SECURE_TOKEN" group:"casso" secret:"true" with:"CASSO_SECURE_TOKEN" needs:"CASSO_SECURE_TOKEN" label:"Key bảo mật cũ của webhook Casso|Casso's old webhook key"`
	OldCassoHMACSecret  string `envconfig:"TINGTING_OLD_CASSO_HMAC_SECRET" group:"casso" secret:"true" with:"CASSO_SECURE_TOKEN" needs:"CASSO_HMAC_SECRET" label:"Key cũ của Casso Webhook V2|The old key of Casso's Webhook V2"`
	OldPayosChecksumKey string `envconfig:"TINGTING_OLD_PAYOS_CHECKSUM_KEY" group:"payos" secret:"true" with:"PAYOS_CHECKSUM_KEY" needs:"PAYOS_CHECKSUM_KEY" label:"Checksum Key cũ của payOS|payOS's old Checksum Key"`

	TelegramBotToken    string `envconfig:"TINGTING_TELEGRAM_BOT_TOKEN" group:"telegram" secret:"true" awaits:"TELEGRAM_CHAT_ID" label:"Token của bot Telegram|The Telegram bot's token"`
	TelegramChatID      string `envconfig:"TINGTING_TELEGRAM_CHAT_ID" group:"telegram" guarded:"true" needs:"TELEGRAM_BOT_TOKEN" label:"Nhóm Telegram của shop|The team's Telegram chat"`
	TelegramAlertChatID string `envconfig:"TINGTING_TELEGRAM_ALERT_CHAT_ID" group:"telegram" guarded:"true" needs:"TELEGRAM_CHAT_ID" label:"Nhóm nhận cảnh báo|The chat for alerts"`

	ZaloBotToken        string `envconfig:"TINGTING_ZALO_BOT_TOKEN" group:"zalobot" secret:"true" check:"zalo bot token" awaits:"ZALO_BOT_CHAT_ID" label:"Token của Zalo Bot|The Zalo bot's token"`
	ZaloBotChatID       string `envconfig:"TINGTING_ZALO_BOT_CHAT_ID" group:"zalobot" guarded:"true" check:"zalo chat" needs:"ZALO_BOT_TOKEN" label:"Nhóm Zalo của shop|The team's Zalo chat"`
	ZaloBotMonthlyLimit int    `envconfig:"TINGTING_ZALO_BOT_MONTHLY_LIMIT" group:"zalobot" else:"3000" label:"Số tin mỗi tháng trong gói của bot|The messages in a month of the bot's plan"`

	SMTPURL         string `envconfig:"TINGTING_SMTP_URL" group:"email" secret:"true" address:"true" check:"smtp" needs:"EMAIL_FROM" label:"Máy chủ e-mail, kèm mật khẩu|The mail server, with its password"`
	EmailFrom       string `envconfig:"TINGTING_EMAIL_FROM" group:"email" guarded:"true" check:"sender" needs:"SMTP_URL" label:"Địa chỉ gửi|The sender"`
	EmailDailyLimit int    `envconfig:"TINGTING_EMAIL_DAILY_LIMIT" group:"email" else:"300" label:"Số e-mail tối đa mỗi ngày|The most e-mails in a day"`

	APIKey         string `envconfig:"TINGTING_API_KEY" group:"keys" secret:"true" check:"key" label:"Khoá API|API key"`
	OldAPIKey      string `envconfig:"TINGTING_OLD_API_KEY" group:"keys" secret:"true" with:"API_KEY" needs:"API_KEY" label:"Khoá API cũ|The old API key"`
	ZaloReadKey    string `envconfig:"TINGTING_ZALO_READ_KEY" group:"keys" secret:"true" check:"key" label:"Khoá đọc token Zalo|The key that reads Zalo's token"`
	OldZaloReadKey string `envconfig:"TINGTING_OLD_ZALO_READ_KEY" group:"keys" secret:"true" with:"ZALO_READ_KEY" needs:"ZALO_READ_KEY" label:"Khoá đọc token Zalo cũ|The old key that reads Zalo's token"`

	// The path of an n8n webhook is often its only key.
	ForwardURL       string `envconfig:"TINGTING_FORWARD_URL" group:"forward" secret:"true" address:"true" check:"url" needs:"FORWARD_SECRET" label:"Địa chỉ nhận sự kiện|The address for events"`
	ForwardSecret    string `envconfig:"TINGTING_FORWARD_SECRET" group:"forward" secret:"true" check:"signing secret" with:"FORWARD_URL" needs:"FORWARD_URL" label:"Khoá ký sự kiện|The secret that signs events"`
	OldForwardSecret string `envconfig:"TINGTING_OLD_FORWARD_SECRET" group:"forward" secret:"true" with:"FORWARD_URL" needs:"FORWARD_SECRET" label:"Khoá ký sự kiện cũ|The old secret that signs events"`
	ForwardEvents    string `envconfig:"TINGTING_FORWARD_EVENTS" group:"forward" needs:"FORWARD_URL" label:"Gửi thêm các loại sự kiện|More types of event"`

	Endpoints       map[string]Endpoint `family:"ENDPOINT"` // by lower-case name
	Hooks           map[string]Hook     `family:"HOOK"`     // the same
	RuleHourlyLimit int                 `envconfig:"TINGTING_RULE_HOURLY_LIMIT" group:"shop" else:"5000" label:"Số lần tối đa mỗi giờ một quy tắc được gọi hệ thống khác hoặc tạo đơn|The most calls to endpoints, or orders, that one rule makes in an hour"`

	GoogleKey     string `envconfig:"TINGTING_GOOGLE_KEY" group:"sheets" secret:"true" check:"google key" label:"Khoá JSON của Google|Google's JSON key"`
	GoogleKeyFile string `envconfig:"TINGTING_GOOGLE_KEY_FILE"` // read into GoogleKey

	WooURL           string `envconfig:"TINGTING_WOO_URL" group:"woo" guarded:"true" address:"true" check:"site" needs:"WOO_KEY WOO_SECRET WOO_WEBHOOK_SECRET" label:"Địa chỉ website|The website's address"`
	WooKey           string `envconfig:"TINGTING_WOO_KEY" group:"woo" secret:"true" with:"WOO_URL" needs:"WOO_URL" label:"Consumer key của WooCommerce|WooCommerce's consumer key"`
	WooSecret        string `envconfig:"TINGTING_WOO_SECRET" group:"woo" secret:"true" with:"WOO_URL" needs:"WOO_URL" label:"Consumer secret của WooCommerce|WooCommerce's consumer secret"`
	WooWebhookSecret string `envconfig:"TINGTING_WOO_WEBHOOK_SECRET" group:"woo" secret:"true" check:"key" with:"WOO_URL" needs:"WOO_URL" label:"Khoá webhook của WooCommerce|WooCommerce's webhook secret"`
	WooMethods       string `envconfig:"TINGTING_WOO_METHODS" group:"woo" check:"methods" else:"bacs" label:"Thu tiền cho các phương thức|The payment methods to collect"`
	WooKeysIn        string `envconfig:"TINGTING_WOO_KEYS_IN" group:"woo" guarded:"true" oneof:"header query" else:"header" label:"Gửi khoá cho website qua|The keys go to the website in"`

	ZaloAppID           string   `envconfig:"TINGTING_ZALO_APP_ID" group:"zalo" guarded:"true" needs:"ZALO_APP_SECRET ENCRYPTION_KEY" label:"ID ứng dụng Zalo|The Zalo app's id"`
	ZaloAppSecret       string   `envconfig:"TINGTING_ZALO_APP_SECRET" group:"zalo" secret:"true" needs:"ZALO_APP_ID" label:"Khoá bí mật của ứng dụng Zalo|The Zalo app's secret key"`
	ZaloVerifierFile    string   `envconfig:"TINGTING_ZALO_VERIFIER_FILE" group:"zalo" guarded:"true" check:"verifier file" needs:"ZALO_VERIFIER_CONTENT" label:"Tên tệp xác thực của Zalo|The name of Zalo's verification file"`
	ZaloVerifierContent string   `envconfig:"TINGTING_ZALO_VERIFIER_CONTENT" group:"zalo" guarded:"true" check:"text" needs:"ZALO_VERIFIER_FILE" label:"Nội dung tệp xác thực|The text of that file"`
	ZaloDailyLimit      int      `envconfig:"TINGTING_ZALO_DAILY_LIMIT" group:"zalo" else:"500" label:"Số tin Zalo tối đa mỗi ngày|The most Zalo messages in a day"`
	ZaloPKCE            string   `envconfig:"TINGTING_ZALO_PKCE" group:"zalo" oneof:"request fixed off" else:"request" label:"PKCE khi kết nối OA|PKCE when an OA is connected"`
	ZaloCodeVerifier    string   `envconfig:"TINGTING_ZALO_CODE_VERIFIER" group:"zalo" secret:"true" check:"code verifier" label:"Code verifier cố định|The fixed code verifier"`
	RefreshEvery        Duration `envconfig:"TINGTING_REFRESH_EVERY" group:"zalo" check:"rotation" else:"6h" label:"Gia hạn token sau mỗi|A token is renewed every"`
	RefreshSettle       Duration `envconfig:"TINGTING_REFRESH_SETTLE" group:"zalo" else:"10m" label:"Thời gian chờ khi Zalo không trả lời|The wait after Zalo gives no answer"`

	TelegramURL     string `envconfig:"TINGTING_TELEGRAM_URL" check:"site" else:"https://api.telegram.org"`
	ZaloOAuthURL    string `envconfig:"TINGTING_ZALO_OAUTH_URL" check:"site" else:"https://oauth.zaloapp.com"`
	ZaloAPIURL      string `envconfig:"TINGTING_ZALO_API_URL" check:"site" else:"https://openapi.zalo.me"`
	SepayURL        string `envconfig:"TINGTING_SEPAY_URL" check:"site" else:"https://userapi.sepay.vn"`
	CassoURL        string `envconfig:"TINGTING_CASSO_URL" check:"site" else:"https://oauth.casso.vn"`
	ZaloBusinessURL string `envconfig:"TINGTING_ZALO_BUSINESS_URL" check:"site" else:"https://business.openapi.zalo.me"`
	ZaloBotURL      string `envconfig:"TINGTING_ZALO_BOT_URL" check:"site" else:"https://bot-api.zaloplatforms.com"`
	SheetsURL       string `envconfig:"TINGTING_SHEETS_URL" check:"site" else:"https://sheets.googleapis.com"`
	GoogleTokenURL  string `envconfig:"TINGTING_GOOGLE_TOKEN_URL" check:"site" else:"https://oauth2.googleapis.com"`
	ACMEURL         string `envconfig:"TINGTING_ACME_URL" check:"url" else:"https://acme-v02.api.letsencrypt.org/directory"`

	SecretID   string `envconfig:"TINGTING_SECRET_ID"`
	Stack      string `envconfig:"TINGTING_STACK" check:"stack" else:"tingting"`
	Region     string `envconfig:"TINGTING_REGION" check:"region"`
	AlertEmail string `envconfig:"TINGTING_ALERT_EMAIL" check:"email"`

	// SetAside are the saved settings that are not in force, each with its fault.
	SetAside map[string]*Fault

	environment Values   // as given
	saved       Values   // those in force
	unreadable  []*Fault // of the files that the environment names
	faults      []*Fault
}

// Endpoint is an address that rules may call.
type Endpoint struct {
	URL    string `envconfig:"URL" group:"endpoint" secret:"true" address:"true" check:"url" label:"Địa chỉ|Address"`
	Header string `envconfig:"HEADER" group:"endpoint" secret:"true" check:"header" with:"URL" needs:"URL" label:"Header|Header"` // "Name: value"
	Secret string `envconfig:"SECRET" group:"endpoint" secret:"true" check:"signing secret" with:"URL" needs:"URL" label:"Khoá ký|Signing secret"`
}

// Hook is an address at which a form or a platform starts rules.
type Hook struct {
	Key string `envconfig:"KEY" group:"hook" secret:"true" check:"key" label:"Khoá của hook|The hook's key"`
}

// DefaultStack is needed before all settings can be checked.
const DefaultStack = "tingting"

// Amount is a setting in đồng, typed as in the console: 200000 or 200k.
type Amount int64

// Duration is a setting such as 6h or 10m.
type Duration time.Duration

// OnlyZalo reports whether the shop wants its Zalo token kept, and no books.
func (s *Settings) OnlyZalo() bool { return s.Purpose == "zalo" }
