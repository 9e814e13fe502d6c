package lambda_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// One moto serves every test, since it takes seconds to start.
var (
	motoOnce     sync.Once
	motoAddress  string
	stopMoto     = func() {}
	motoAccounts atomic.Int64
)

func TestMain(m *testing.M) {
	defer func() { stopMoto() }()
	_ = flag.Set("test.parallel", "4") // most of these tests wait; the command line may still choose
	m.Run()
}

// moto is one account in it. To its test, the account's number is accountID.
type moto struct{ account string }

func newMoto(t *testing.T) moto {
	motoOnce.Do(func() {
		address := loopback(t)
		host, port, _ := strings.Cut(address, ":")
		_, stopMoto = launch(t, nil, "moto_server", "-H", host, "-p", port)
		motoAddress = address
	})
	awaitListening(t, motoAddress)
	return moto{fmt.Sprint(900_000_000_000 + motoAccounts.Add(1))}
}

func (m moto) serve(w http.ResponseWriter, c call) {
	swap := func(text []byte, from, to string) []byte {
		if c.service == "s3" { // only the bucket's name has the number
			return text
		}
		return bytes.ReplaceAll(text, []byte(from), []byte(to))
	}
	address := "http://" + motoAddress + strings.Replace(c.URL.RequestURI(), accountID, m.account, 1)
	request, err := http.NewRequestWithContext(c.Context(), c.Method, address, bytes.NewReader(swap(c.body, accountID, m.account)))
	var response *http.Response
	if err == nil {
		request.Header = c.Header.Clone()
		request.Header.Set("X-Moto-Account-Id", m.account)
		response, err = http.DefaultTransport.RoundTrip(request)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // the caller notices a cut one
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = w.Write(swap(body, m.account, accountID))
}
