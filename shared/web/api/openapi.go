package api

import (
	_ "embed"
	"net/http"
)

//go:embed openapi.yaml
var description []byte

func describe(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(description) // a caller that has left cannot be told
	return nil
}
