// Bench measures Tingting beside River and a raw-SQL floor, on one Postgres
// with stock settings. It is a module of its own, so that River is no
// dependency of the product. docs/performance.md describes each method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"

	"github.com/tingting/tingting/infra/tingting/embeddedpg"
)

type bench struct {
	server  *embeddedpg.Server
	command string // the built tingting
	rounds  int
	figures []string
}

func main() {
	log.SetFlags(log.Ltime)
	command := flag.String("tingting", "", "the built tingting command")
	only := flag.String("only", "", "run the measurements whose name matches this")
	rounds := flag.Int("rounds", 3, "interleaved runs of each contender")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if flag.NArg() == 2 {
		err = child(ctx, flag.Arg(0), flag.Arg(1))
	} else {
		err = run(ctx, &bench{command: *command, rounds: *rounds}, *only)
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, b *bench, only string) (err error) {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tingting-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if b.server, err = embeddedpg.Open(ctx, dir, embeddedpg.Options{}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.server.Close()) }()

	for _, m := range []struct {
		name    string
		measure func(context.Context, *database) error
	}{
		{"drain", b.drain}, {"ingest", b.ingest}, {"first_task", b.firstTask}, {"round_trips", b.roundTrips},
		{"notice", b.notice}, {"payments", b.payments}, {"million_tasks", b.millionTasks}, {"growth", b.growth},
	} {
		if !wanted.MatchString(m.name) {
			continue
		}
		log.Print("== ", m.name)
		if err := b.withDatabase(ctx, m.name, m.measure); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	for _, line := range b.figures {
		fmt.Println(line)
	}
	return nil
}

func (b *bench) report(name string, value float64) {
	decimals := 2
	if value >= 1000 {
		decimals = 0
	}
	b.figures = append(b.figures, fmt.Sprintf("%s %.*f", name, decimals, value))
}
