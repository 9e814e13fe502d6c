package config

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/base/seal"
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
	for _, setting := range s.All() {
		switch text := s.Text(setting.Name); {
		case !setting.Secret || text == "":
		case setting.check == "header":
			_, value, _ := strings.Cut(text, ":")
			value = strings.TrimSpace(value)
			_, credential, _ := strings.Cut(value, " ") // after a scheme such as Bearer
			addIfLong(value, credential)
		case setting.Member != "", strings.HasPrefix(setting.Name, namePrefix+"OLD_"), s.IsSaved(setting.Name):
			addIfLong(text)
		default:
			secrets = append(secrets, text)
		}
	}
	addIfLong(s.DatabaseURL) // the embedded one is in no layer
	if database, err := pgconn.ParseConfig(s.DatabaseURL); err == nil {
		addIfLong(database.Password, url.QueryEscape(database.Password))
	}
	if server, err := url.Parse(s.SMTPURL); err == nil {
		password, _ := server.User.Password()
		addIfLong(password)
	}
	addIfLong(privateKey(s.GoogleKey))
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

// RootKey returns ENCRYPTION_KEY, which carries the key that it replaced. It is zero if none is set.
func (s *Settings) RootKey() (seal.Key, error) {
	if s.EncryptionKey == "" {
		return seal.Key{}, nil
	}
	key, err := seal.ParseKey(s.EncryptionKey)
	if err != nil {
		return seal.Key{}, fmt.Errorf("TINGTING_ENCRYPTION_KEY: %w", err)
	}
	if s.OldEncryptionKey == "" {
		return key, nil
	}
	old, err := seal.ParseKey(s.OldEncryptionKey)
	if err != nil {
		return seal.Key{}, fmt.Errorf("TINGTING_OLD_ENCRYPTION_KEY: %w", err)
	}
	return key.Replacing(old), nil
}
