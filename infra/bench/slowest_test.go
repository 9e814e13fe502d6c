package bench

import (
	"cmp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// slowestRead times every page and list of the walk and of the features' table, each in turns with Today.
// Exports, and totals that take a tap, are left out.
func (s *busyShop) slowestRead(t *testing.T) {
	steps := strings.Split(walkText, "\n")
	for _, read := range reads {
		steps = append(steps, read[1])
	}
	slices.Sort(steps)
	type timing struct {
		step        string
		took, today time.Duration
	}
	ratio := func(read timing) float64 { return float64(read.took) / float64(read.today) }
	var timings []timing
	server, signal := s.idleServer(t)
	defer signal(syscall.SIGTERM)
	v := server.logIn(t)
	for _, step := range slices.Compact(steps) {
		step = strings.TrimPrefix(step, "whole ")
		if !strings.HasPrefix(step, "GET ") || strings.Contains(step, "/export?") || strings.Contains(step, "totals=all") {
			continue
		}
		filled := s.fill(t, step)
		var took, today []time.Duration
		for range rounds {
			today = append(today, timed(func() { v.visit(t, "GET /console") }))
			s.db.explained(t, step, func() { took = append(took, timed(func() { v.visit(t, filled) })) })
		}
		timings = append(timings, timing{step, percentile(took, 50), percentile(today, 50)})
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(ratio(b), ratio(a)) })
	for _, read := range timings[:10] {
		say(t, "%5.1f %4.0f ms, Today %3.0f ms  %s", ratio(read), milliseconds(read.took), milliseconds(read.today), read.step)
	}
	report(t, "slowest_read_ratio", ratio(timings[0]))
}
