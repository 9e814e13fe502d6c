package page

import (
	"net/http"
	"strings"

	"github.com/tingting/tingting/shared/base/inbound"
)

// Watch is what the template "live" takes. The open page asks URL for a version,
// and reloads when that is no longer the one that it shows.
type Watch struct{ URL, Version string }

// State answers the question of a Watch.
func State[V int | string](w http.ResponseWriter, version V) {
	inbound.JSON(w, http.StatusOK, struct {
		Version V `json:"version"`
	}{version})
}

// IsRoutinePoll reports whether a request, by its path and its Prefer header, is
// the question of a Watch that asked moments ago. The database cannot have fallen asleep since.
func IsRoutinePoll(path, prefer string) bool {
	return strings.HasSuffix(path, "/state") && prefer == ""
}
