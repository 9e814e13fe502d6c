package lambda_test

import (
	"slices"
)

// waiting returns what is in the spool and in escrow.
func (s *stack) waiting() []string {
	s.t.Helper()
	return slices.Concat(s.inBucket("spool/"), s.inBucket("escrow/"))
}
