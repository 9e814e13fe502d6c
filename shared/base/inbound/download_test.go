package inbound_test

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tingting/tingting/shared/base/inbound"
)

func TestADownloadThatFailsNeverLooksWhole(t *testing.T) {
	t.Parallel()
	for written, status := range map[int64]int{100: http.StatusInternalServerError, 5 << 20: http.StatusOK} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			err := inbound.Download(w, r, "books.csv", "text/csv", func(file io.Writer) error {
				_, _ = file.Write(make([]byte, written))
				return errors.New("the database is gone")
			})
			inbound.Error(w, r, slog.New(slog.DiscardHandler), err)
		}))
		// Uncompressed, only a broken connection can tell the reader.
		server.Client().Transport.(*http.Transport).DisableCompression = status == http.StatusOK
		response, err := server.Client().Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		_, err = io.Copy(io.Discard, response.Body)
		response.Body.Close()
		server.Close()
		if response.StatusCode != status || status == http.StatusOK && err == nil {
			t.Errorf("after %d bytes: HTTP %d, and reading ends with %v", written, response.StatusCode, err)
		}
	}
}
