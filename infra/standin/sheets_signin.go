package standin

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2/jws" //nolint:staticcheck // it reads what oauth2/jwt writes
)

// SheetsAccount is the e-mail address of a World's service account.
const SheetsAccount = "tingting@stand-in.iam.gserviceaccount.com"

// googleKey is made once, because making one takes long.
var googleKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

func googleKeyFile() string {
	der, _ := x509.MarshalPKCS8PrivateKey(googleKey()) // an RSA key always encodes
	file, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": SheetsAccount, "private_key_id": "1",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
	})
	return string(file)
}

func (s *Sheets) signIn(w http.ResponseWriter, r *http.Request) {
	assertion := r.PostFormValue("assertion")
	claims, err := jws.Decode(assertion)
	w.Header().Set("Content-Type", "application/json")
	if err != nil || jws.Verify(assertion, &googleKey().PublicKey) != nil ||
		r.PostFormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" ||
		claims.Iss != SheetsAccount || claims.Aud != "http://"+r.Host+r.URL.Path ||
		!strings.HasSuffix(claims.Scope, "/auth/spreadsheets") || claims.Exp < time.Now().Unix() {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write([]byte(`{"error":"invalid_grant","error_description":"Invalid JWT Signature."}`))
		return
	}
	_, _ = w.Write([]byte(`{"access_token":"` + s.token + `","expires_in":3599,"token_type":"Bearer"}`))
}
