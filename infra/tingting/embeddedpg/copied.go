package embeddedpg

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// A copy of the data is the same to Postgres, byte for byte. But no program can copy
// the time at which a file's inode last changed. So the witness is written at every
// start, and the record keeps that time of it, and the folder's name for itself.
const (
	witnessName = "tingting.witness"
	recordName  = "tingting.record"
)

// folderName returns a name that is new whenever the data has been copied, and is empty until it first is.
func (s *Server) folderName() (string, error) {
	record, err := os.ReadFile(s.path(dataName, recordName))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	recorded, name, _ := strings.Cut(string(record), " ")
	if len(record) > 0 && recorded != s.witnessTime() {
		name = rand.Text()
	}
	// It changes, so that a tool which copies back only what differs copies it too.
	if err := writeSynced(s.path(dataName, witnessName), rand.Text()); err != nil {
		return "", err
	}
	record = fmt.Append(nil, s.witnessTime(), " ", name)
	return name, writeSynced(s.path(dataName, recordName), string(record))
}

// witnessTime is empty if there is no witness.
func (s *Server) witnessTime() string {
	var witness unix.Stat_t
	if unix.Stat(s.path(dataName, witnessName), &witness) != nil {
		return ""
	}
	return fmt.Sprint(witness.Ctim.Nano())
}

// writeSynced leaves the file readable, as Postgres opens every file of its data after a crash.
func writeSynced(path, text string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}
