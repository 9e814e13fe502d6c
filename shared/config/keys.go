package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MinKeyLength is the fewest characters in a key or password that the shop chooses.
// An OLD_ twin may have fewer, so that a shop can replace a short key.
const MinKeyLength = 12

func (c *checker) keys() {
	for _, name := range []string{"API_KEY", "ZALO_READ_KEY", "ADMIN_PASSWORD", "SEPAY_API_KEY", "CASSO_SECURE_TOKEN", "WOO_WEBHOOK_SECRET"} {
		if n := utf8.RuneCountInString(c.values[name]); n > 0 && n < MinKeyLength {
			c.refuse(name, fmt.Sprintf("must have at least %d characters; make one with `openssl rand -base64 18`", MinKeyLength))
		}
	}
	for _, name := range []string{"API_KEY", "ZALO_READ_KEY", "FORWARD_SECRET", "ENCRYPTION_KEY"} {
		c.needs("OLD_"+name, name)
	}

	// The gateways hold their own keys, and must not thereby hold ours.
	ours := []string{"API_KEY", "ZALO_READ_KEY", "ADMIN_PASSWORD", "ENCRYPTION_KEY", "OLD_API_KEY", "OLD_ZALO_READ_KEY", "OLD_ENCRYPTION_KEY"}
	for i, name := range ours {
		for _, other := range slices.Concat(ours[i+1:], []string{"SEPAY_API_KEY", "CASSO_SECURE_TOKEN", "WOO_WEBHOOK_SECRET"}) {
			twins := strings.TrimPrefix(other, "OLD_") == name
			if !twins && c.values[name] != "" && c.values[name] == c.values[other] {
				c.refuse(name, "must differ from TINGTING_"+other+": each key has one use")
			}
		}
	}
}
