package pgtest

import "testing"

func TestNoPortIsGivenTwiceBeforeItsServerListens(t *testing.T) {
	given := map[int]bool{}
	for range 500 { // by chance alone, some twenty would come twice
		port := QuietPort(t)
		if given[port] {
			t.Fatalf("port %d was given twice", port)
		}
		given[port] = true
	}
}
