package inbound

import (
	"bytes"
	"compress/gzip"
	"io"
	"mime"
	"net/http"
	"regexp"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
)

// maxHeld is what fits Lambda's 6 MB reply once it is in base64.
const maxHeld = 4 << 20

var (
	acceptsGzip   = regexp.MustCompile(`(?i)\bgzip\s*(?:,|$|;\s*q=(?:1|0\.0*[1-9]))`)
	errLargeReply = fault.TooLarge("export_too_large",
		"the file is larger than the 4 MiB that AWS Lambda can answer with: accept gzip (curl --compressed), ask for fewer days, or run tingting export")
)

// Download answers with the file that write produces, compressed if the caller
// accepts that. The start is held back, so that an early failure is returned with
// nothing sent. Past that a server streams, and Lambda, which cannot, refuses.
// A file never arrives cut short and looking whole.
func Download(w http.ResponseWriter, r *http.Request, name, contentType string, write func(io.Writer) error) error {
	d := &download{
		w: w, name: name, contentType: contentType,
		gzipped:   acceptsGzip.MatchString(strings.Join(r.Header.Values("Accept-Encoding"), ",")),
		canStream: r.Context().Value(http.ServerContextKey) != nil,
	}
	err := d.produce(write)
	if err == nil && !d.started {
		err = d.start()
	}
	if err != nil && d.started {
		panic(http.ErrAbortHandler) // breaks the connection, the only way left to say so
	}
	return err
}

type download struct {
	w                           http.ResponseWriter
	name, contentType           string
	gzipped, canStream, started bool
	held                        bytes.Buffer
}

func (d *download) produce(write func(io.Writer) error) error {
	if !d.gzipped {
		return write(d)
	}
	zipped := gzip.NewWriter(d)
	if err := write(zipped); err != nil {
		return err
	}
	return zipped.Close()
}

func (d *download) Write(p []byte) (int, error) {
	switch {
	case d.started:
	case d.held.Len()+len(p) <= maxHeld:
		return d.held.Write(p)
	case !d.canStream:
		return 0, errLargeReply
	default:
		if err := d.start(); err != nil {
			return 0, err
		}
	}
	return d.w.Write(p)
}

func (d *download) start() error {
	h := d.w.Header()
	h.Set("Content-Type", d.contentType)
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	if d.gzipped {
		h.Set("Content-Encoding", "gzip")
	}
	d.started = true
	_, err := d.held.WriteTo(d.w)
	return err
}
