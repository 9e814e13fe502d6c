package standin

import (
	"net/http"
	"sync/atomic"
)

// lostReplies makes a stand-in carry out a request and then drop the connection.
type lostReplies struct{ left atomic.Int32 }

// LoseReplies does that to the next n requests that change something.
func (l *lostReplies) LoseReplies(n int) { l.left.Store(int32(n)) }

func (l *lostReplies) maybeLose() {
	if l.left.Add(-1) >= 0 {
		panic(http.ErrAbortHandler)
	}
}
