package intake

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Entry is a webhook in the spool. It has no header, so that no key lies there.
type Entry struct {
	Source     string // a gateway's id, or another name of small letters and digits
	Body       []byte
	ReceivedAt time.Time
}

// An entry holds the body alone. Its name says the rest, so one listing gives
// the order, the count and the repeats: spool/20270101T000700.123Z-sepay-<digest>.
const (
	spoolPrefix   = "spool/"
	arrivalLayout = "20060102T150405.000Z"
	// refusedSuffix marks an entry that failed while the database was working.
	refusedSuffix = ".refused"
	// toldPrefix names a mark that the team knows of this backlog.
	toldPrefix = spoolPrefix + "told-"
)

var entryName = regexp.MustCompile(`^spool/([0-9T.]+Z)-([a-z0-9]+)-([0-9a-f]{32})(\.refused)?$`)

func (e Entry) name() string {
	return fmt.Sprintf("%s%s-%s-%.16x", spoolPrefix, e.ReceivedAt.UTC().Format(arrivalLayout), e.Source, sha256.Sum256(e.Body))
}

// spooled is one body, with the name of every delivery of it. The first is the oldest.
type spooled struct {
	Entry
	names   []string
	refused bool
}

// listing is what the spool holds, oldest first. The bodies are not read yet.
type listing struct {
	entries []*spooled
	told    []string
}

// list passes over a name that is not ours, such as a file manager's own file.
func (s *Spool) list(ctx context.Context) (listing, error) {
	ctx, cancel := context.WithTimeout(ctx, keepLimit)
	defer cancel()
	names, err := s.opts.Store.List(ctx, spoolPrefix)
	if err != nil {
		return listing{}, fmt.Errorf("list the spool: %w", err)
	}
	var found listing
	byBody := map[string]*spooled{}
	for _, name := range names {
		if strings.HasPrefix(name, toldPrefix) {
			found.told = append(found.told, name)
		}
		parts := entryName.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		receivedAt, err := time.Parse(arrivalLayout, parts[1])
		if err != nil {
			continue
		}
		source, body := parts[2], parts[2]+"-"+parts[3]
		entry := byBody[body]
		if entry == nil {
			entry = &spooled{Entry: Entry{Source: source, ReceivedAt: receivedAt}}
			byBody[body], found.entries = entry, append(found.entries, entry)
		}
		entry.names = append(entry.names, name)
		entry.refused = entry.refused || parts[4] != ""
	}
	return found, nil
}
