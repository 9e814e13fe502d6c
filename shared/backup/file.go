package backup

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"filippo.io/age"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
)

// A file is one line that names its format and its key's fingerprint, and then an age
// file whose passphrase is that key. Inside is gzip, and in that the manifest as a line
// of JSON, and each table in the text format of COPY, which ends with endOfTable.
const (
	format     = "1"
	endOfTable = "\\.\n"
	// The passphrase is 256 random bits, and needs no stretching.
	workFactor = 10
)

var firstLine = regexp.MustCompile(`^tingting backup (\d+) (\S+)\n$`)

// manifest says what follows it.
type manifest struct {
	TakenAt   time.Time        `json:"taken_at"`
	Schema    int64            `json:"schema"`
	Tables    []table          `json:"tables"`
	Sequences map[string]int64 `json:"sequences"`
	Settings  config.Values    `json:"settings"`
}

var (
	errNoKey    = fault.Invalid("no_key", "backups are sealed with TINGTING_ENCRYPTION_KEY, the recovery key, which is not set")
	errEmpty    = fault.Conflict("nothing_to_back_up", "this database holds no shop data")
	errNoBackup = fault.Invalid("not_a_backup", "this is not a Tingting backup, or its start is damaged; a file of pg_dump needs pg_restore")
	errDamaged  = fault.Invalid("backup_damaged", "the backup is cut short or has been changed; download it again, or take another")
	errNewer    = fault.Invalid("backup_too_new", "a newer Tingting made this backup; restore it with that version")
	errWrongKey = fault.Invalid("wrong_key", "the backup is sealed with another key; give the recovery key of its time as TINGTING_ENCRYPTION_KEY or TINGTING_OLD_ENCRYPTION_KEY")
)

// writer is a file that is being made. It is whole only after Close.
type writer struct {
	*bufio.Writer
	compressed, sealed io.Closer
}

func create(w io.Writer, key seal.Key, m manifest) (*writer, error) {
	if _, err := fmt.Fprintln(w, "tingting backup", format, key.Fingerprint()); err != nil {
		return nil, err
	}
	recipient, err := age.NewScryptRecipient(key.Base64())
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(workFactor)
	sealed, err := age.Encrypt(w, recipient)
	if err != nil {
		return nil, err
	}
	compressed, _ := gzip.NewWriterLevel(sealed, gzip.BestSpeed) // the level is valid
	file := &writer{bufio.NewWriterSize(compressed, 64<<10), compressed, sealed}
	return file, json.NewEncoder(file).Encode(m)
}

func (w *writer) endTable() error {
	_, err := w.WriteString(endOfTable)
	return err
}

func (w *writer) Close() error {
	return errors.Join(w.Flush(), w.compressed.Close(), w.sealed.Close())
}

// reader is a file that is being read. It gives no byte that has not proved to be as it was written.
type reader struct {
	manifest
	oldKey bool // the key that was replaced opens it
	text   *bufio.Reader
	source *source
}

// source remembers its own failure, which says nothing about the file.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

// blame gives the source's failure if it had one, and otherwise the fault of the file.
func (s *source) blame(file error) error {
	if s.err != nil {
		return fmt.Errorf("read the backup: %w", s.err)
	}
	return file
}

func open(r io.Reader, key seal.Key) (*reader, error) {
	if key.IsZero() {
		return nil, errNoKey
	}
	file := &reader{source: &source{Reader: r}}
	buffered := bufio.NewReader(file.source)
	line, _ := buffered.ReadSlice('\n') // one that has no end matches nothing
	header := firstLine.FindStringSubmatch(string(line))
	if header == nil {
		return nil, file.source.blame(errNoBackup)
	}
	if header[1] != format {
		return nil, errNewer
	}
	which := slices.IndexFunc(key.Each(), func(k seal.Key) bool { return k.Fingerprint() == header[2] })
	if which < 0 {
		return nil, errWrongKey
	}
	file.oldKey = which > 0
	if file.unseal(buffered, key.Each()[which]) != nil {
		return nil, file.source.blame(errDamaged)
	}
	return file, nil
}

func (r *reader) unseal(sealed io.Reader, key seal.Key) error {
	identity, err := age.NewScryptIdentity(key.Base64())
	if err != nil {
		return err
	}
	identity.SetMaxWorkFactor(workFactor)
	compressed, err := age.Decrypt(sealed, identity)
	if err != nil {
		return err
	}
	text, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	r.text = bufio.NewReaderSize(text, 64<<10)
	line, err := r.text.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, &r.manifest)
}

// rows reads the next table. COPY doubles a value's backslashes, so no row looks like the end.
type rows struct {
	file    *reader
	rest    []byte
	midLine bool
	err     error
}

func (r *rows) Read(p []byte) (n int, _ error) {
	for n < len(p) && r.err == nil {
		if len(r.rest) == 0 {
			r.nextLine()
		}
		copied := copy(p[n:], r.rest)
		n, r.rest = n+copied, r.rest[copied:]
	}
	return n, r.err
}

func (r *rows) nextLine() {
	line, err := r.file.text.ReadSlice('\n')
	switch {
	case err != nil && !errors.Is(err, bufio.ErrBufferFull):
		r.err = r.file.source.blame(errDamaged)
	case !r.midLine && string(line) == endOfTable:
		r.err = io.EOF
	default:
		r.rest, r.midLine = line, err != nil
	}
}

// end proves that the file stops where it was closed.
func (r *reader) end() error {
	if _, err := r.text.ReadByte(); err != io.EOF { // a wrapped one is a cut file
		return r.source.blame(errDamaged)
	}
	return nil
}
