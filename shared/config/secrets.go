package config

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Secrets returns the values that must not appear in a log or an error.
func (s *Settings) Secrets() []string {
	var secrets []string
	// A short value, such as "postgres" or an old key "1", would mask ordinary words and numbers.
	addIfLong := func(values ...string) {
		for _, value := range values {
			if len(value) > 8 {
				secrets = append(secrets, value)
			}
		}
	}
	for _, v := range s.variables() {
		switch {
		case !v.secret || *v.text == "":
		case strings.HasPrefix(v.name, namePrefix+"OLD_"):
			addIfLong(*v.text)
		default:
			secrets = append(secrets, *v.text)
		}
	}
	if database, err := pgconn.ParseConfig(s.DatabaseURL); err == nil {
		addIfLong(database.Password, url.QueryEscape(database.Password))
	}
	addIfLong(privateKey(s.GoogleKey))
	for _, endpoint := range s.Endpoints {
		_, value, _ := strings.Cut(endpoint.Header, ":")
		value = strings.TrimSpace(value)
		_, credential, _ := strings.Cut(value, " ") // after a scheme such as Bearer
		addIfLong(endpoint.URL, endpoint.Secret, value, credential)
	}
	return secrets
}

// privateKey returns the secret part of a Google service account's key, or "" if that is not one.
func privateKey(googleKey string) string {
	var key struct {
		PrivateKey string `json:"private_key"`
	}
	if json.Unmarshal([]byte(googleKey), &key) != nil {
		return ""
	}
	return key.PrivateKey
}
