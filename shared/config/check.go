package config

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Check reports every fault of the settings whose names, after TINGTING_, start
// with one of the prefixes; with none, of all settings. The form of a key, chat
// or bank is checked by the package that uses it.
func (s *Settings) Check(prefixes ...string) error {
	c := checker{values: Values{}, prefixes: prefixes}
	for _, v := range s.variables() {
		c.values[strings.TrimPrefix(v.name, namePrefix)] = *v.text
	}
	// A misspelt name would silently turn its feature off. It is no function's
	// own fault, and may be a setting of the next version.
	if len(prefixes) == 0 {
		for _, name := range s.unknown {
			c.faults = append(c.faults, fmt.Errorf("%s is not a setting; see docs/settings.md for the names", name))
		}
	}
	for _, r := range s.unreadable {
		c.refuse(r.name, r.why)
	}
	c.keys()
	c.endpoints(s.Endpoints)

	c.together("TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID")
	c.together("FORWARD_URL", "FORWARD_SECRET")
	c.together("ZALO_APP_ID", "ZALO_APP_SECRET")
	c.together("ZALO_VERIFIER_FILE", "ZALO_VERIFIER_CONTENT")
	if s.TelegramChatID == "" {
		c.needs("TELEGRAM_ALERT_CHAT_ID", "TELEGRAM_BOT_TOKEN")
	}
	c.needs("ZALO_APP_ID", "ENCRYPTION_KEY")
	c.needs("ADMIN_PASSWORD", "ENCRYPTION_KEY")
	c.together("BANK", "BANK_ACCOUNT")
	c.needs("MEMO_PREFIX", "BANK")
	c.needs("OTHER_ACCOUNTS", "BANK")
	c.needs("FORWARD_EVENTS", "FORWARD_URL")
	for _, name := range []string{"WOO_KEY", "WOO_SECRET", "WOO_WEBHOOK_SECRET"} {
		c.together("WOO_URL", name)
	}

	c.line("SHOP_NAME")
	c.line("BANK_HOLDER")
	if s.DatabaseCA != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(s.DatabaseCA)) {
		c.refuse("DATABASE_CA", "must be the text of a certificate, from -----BEGIN CERTIFICATE-----; give a file's path as TINGTING_DATABASE_CA_FILE")
	}
	if s.GoogleKey != "" && privateKey(s.GoogleKey) == "" {
		c.refuse("GOOGLE_KEY", "must be the JSON key of a service account, just as Google gave it; a path goes in TINGTING_GOOGLE_KEY_FILE")
	}
	c.oneOf("WOO_KEYS_IN", "header", "query")
	c.oneOf("DATABASE_PLAN", "neon-free", "supabase-free", "paid")
	c.oneOf("LANGUAGE", "vi", "en")
	c.oneOf("ZALO_PKCE", "request", "fixed", "off")
	if s.ZaloPKCE == "fixed" && s.ZaloCodeVerifier == "" {
		c.refuse("ZALO_CODE_VERIFIER", "is needed when TINGTING_ZALO_PKCE is fixed")
	}
	c.shaped("ZALO_CODE_VERIFIER", `^[A-Za-z0-9._~-]{43,128}$`, "must be 43 letters and digits")
	c.shaped("ZALO_VERIFIER_FILE", `^zalo_verifier[A-Za-z0-9_-]+\.html$`, "must be the name of the file from Zalo's console, such as zalo_verifierAbC123.html, with no folder")
	c.shaped("STACK", `^[a-z][a-z0-9-]{0,39}$`, "must be up to 40 small letters, digits and hyphens, such as tingting-hanoi")
	c.shaped("REGION", `^[a-z]+(-[a-z]+)+-[0-9]+$`, "must be the code of an AWS region, such as ap-southeast-1")
	c.shaped("ALERT_EMAIL", `^[^@\s,;<>"]+@[^@\s,;<>"]+\.[A-Za-z]+$`, "must be one e-mail address, such as owner@example.com")
	for _, name := range []string{
		"PUBLIC_URL", "FORWARD_URL", "TELEGRAM_URL", "ZALO_OAUTH_URL", "ZALO_API_URL", "SEPAY_URL", "CASSO_URL",
		"ZALO_BUSINESS_URL", "SHEETS_URL", "GOOGLE_TOKEN_URL", "WOO_URL",
	} {
		c.webAddress(name)
	}
	if _, _, err := net.SplitHostPort(s.Listen); err != nil {
		c.refuse("LISTEN", "must be a host and a port, such as 127.0.0.1:8080")
	}
	// An access token lives 25 hours, and a rotation may come an hourly run late.
	if time.Duration(s.RefreshEvery) > 23*time.Hour {
		c.refuse("REFRESH_EVERY", "must be at most 23h, or the access token expires between rotations")
	}
	return errors.Join(c.faults...)
}

// refusal is what is wrong with a setting, whose name lacks the prefix.
type refusal struct{ name, why string }

type checker struct {
	values   Values // by name, without the prefix
	prefixes []string
	faults   []error
}

func (c *checker) refuse(name, why string) {
	asked := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if len(c.prefixes) > 0 && !slices.ContainsFunc(c.prefixes, asked) {
		return
	}
	c.faults = append(c.faults, fmt.Errorf("TINGTING_%s %s", name, why))
}

func (c *checker) needs(name, needed string) {
	if c.values[name] != "" && c.values[needed] == "" {
		c.refuse(needed, "is needed when TINGTING_"+name+" is set")
	}
}

func (c *checker) together(a, b string) {
	c.needs(a, b)
	c.needs(b, a)
}

// line is for a name that a page shows.
func (c *checker) line(name string) {
	if utf8.RuneCountInString(c.values[name]) > 100 || strings.ContainsAny(c.values[name], "\r\n") {
		c.refuse(name, "must be one line of at most 100 characters")
	}
}

func (c *checker) oneOf(name string, allowed ...string) {
	if !slices.Contains(allowed, c.values[name]) {
		c.refuse(name, "must be one of: "+strings.Join(allowed, ", "))
	}
}

func (c *checker) shaped(name, pattern, why string) {
	if c.values[name] != "" && !regexp.MustCompile(pattern).MatchString(c.values[name]) {
		c.refuse(name, why)
	}
}

func (c *checker) webAddress(name string) {
	if c.values[name] == "" {
		return
	}
	if u, err := url.Parse(c.values[name]); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		c.refuse(name, "must be an address that starts with https:// or http://")
	}
}
