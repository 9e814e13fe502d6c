package intake

import (
	"bytes"
	"context"
	"mime"
	"net/http"

	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/service/wire"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Parse reads a gateway's authentic body. If none of it can be read, the batch
// holds it as unreadable, and the cause is returned too.
func Parse(g gateway.Gateway, header http.Header, body []byte) (bank.Batch, error) {
	batch, err := g.Webhook.Parse(header, body)
	if err != nil {
		batch.Add(bank.Transfer{Raw: body}, err)
	}
	return batch, err
}

// Reader returns the Reader of a gateway's spooled webhooks.
func (r *Recorder) Reader(g gateway.Gateway) Reader {
	return func(ctx context.Context, entries []Entry) error {
		arrivals := make([]arrival, len(entries))
		for i, entry := range entries {
			batch, _ := Parse(g, http.Header{"Content-Type": {contentType(entry.Body)}}, entry.Body) // the batch has the cause
			arrivals[i] = arrival{Gateway: g.ID, Batch: batch, At: entry.ReceivedAt}
		}
		_, err := r.record(ctx, nil, arrivals)
		return err
	}
}

// contentType stands in for the header that an entry does not keep. A multipart
// body spells out its own boundary.
func contentType(body []byte) string {
	body = bytes.TrimSpace(wire.TrimBOM(body))
	if bytes.HasPrefix(body, []byte("{")) {
		return "application/json"
	}
	for line := range bytes.Lines(body) {
		if boundary, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("--")); ok {
			return mime.FormatMediaType("multipart/form-data", map[string]string{"boundary": string(boundary)})
		}
	}
	return "application/x-www-form-urlencoded"
}
