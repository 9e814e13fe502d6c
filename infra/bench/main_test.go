package bench

import (
	"flag"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

var (
	only    = flag.String("only", "", "measure only the figures whose name matches this")
	explain = flag.String("explain", "", "print the statements and plans of the counted work whose name matches this")
)

// measurement gives one figure, or several from one set-up.
type measurement struct {
	figures []string
	run     func(*bench, *testing.T)
}

var measurements = []measurement{
	{[]string{"trips_webhook"}, (*bench).webhookTrips},
	{[]string{"trips_read"}, (*bench).readTrips},
	{[]string{"trips_token"}, (*bench).tokenTrips},
	{[]string{"trips_notice"}, (*bench).noticeTrips},
	{[]string{"trips_1000_payments"}, (*bench).backlogTrips},
	{[]string{"trips_idle_hour"}, (*bench).idleTrips},
	{[]string{"payments_per_s_2ms"}, (*bench).paymentRate},
	{[]string{"rules_on_ratio"}, (*bench).rulesRatio},
	{[]string{"notice_p50_2ms_ms", "notice_p99_2ms_ms"}, (*bench).loneNotice},
	{[]string{"ingest_vs_river"}, (*bench).ingest},
	{[]string{"drain_vs_river"}, (*bench).drain},
	{[]string{"claim_p99_ms"}, (*bench).claim},
	{[]string{"bytes_per_order", "bytes_per_order_reconciled"}, (*bench).space},
	{[]string{"bytes_per_order_rules"}, (*bench).spaceWithRules},
	{[]string{"recovery_s"}, (*bench).recovery},
	{[]string{"cold_start_ms"}, (*bench).coldStart},
	{[]string{"burst_300_20ms_s", "order_in_burst_20ms_ms"}, (*bench).farBurst},
	{[]string{"backlog_150_75ms_s"}, (*bench).farBacklog},
	{[]string{"casso_400_20ms_s", "casso_400_75ms_s"}, (*bench).farBatch},
	{[]string{"backup_cpu_s", "backup_memory_mb"}, (*bench).backup},
	{[]string{"worst_growth_10x", "slowest_read_ratio", "features"}, (*bench).withHistory}, // features is a table, and no figure
}

var figures []string

func TestMain(m *testing.M) {
	code := m.Run()
	for _, line := range figures {
		fmt.Println(line)
	}
	os.Exit(code)
}

func TestFigures(t *testing.T) {
	chosen := slices.DeleteFunc(slices.Clone(measurements), func(m measurement) bool { return !wanted(t, m.figures...) })
	if len(chosen) == 0 {
		t.Fatalf("no figure is named %s", *only)
	}
	b := startPostgres(t)
	for _, m := range chosen {
		t.Run(m.figures[0], func(t *testing.T) { m.run(b, t) })
	}
}

func wanted(t *testing.T, names ...string) bool {
	pattern, err := regexp.Compile(*only)
	must(t, err)
	return slices.ContainsFunc(names, pattern.MatchString)
}

// report keeps a figure for the end, unless its work went wrong.
func report(t *testing.T, name string, value float64) {
	if value = math.Round(value*100) / 100; value >= 100 {
		value = math.Round(value)
	}
	if !t.Failed() {
		figures = append(figures, name+" "+strconv.FormatFloat(value, 'f', -1, 64))
	}
}

// say prints a line with no file name before it.
func say(t *testing.T, format string, args ...any) { fmt.Fprintf(t.Output(), format+"\n", args...) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
