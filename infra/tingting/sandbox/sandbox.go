// Package sandbox runs the real product against stand-ins for the outside
// services. Of the shop's settings it reads only TINGTING_LISTEN, from the
// environment, and it keeps its data in a folder of its own.
package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/tingting/embeddedpg"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
)

type sandbox struct {
	*standin.World
	business *standin.ZaloBusiness
	sheets   *standin.Sheets
	mail     *standin.Mail
	zaloBot  *standin.ZaloBot
	app      *app.App
	dir      string
	// lastID numbers the bank's transfers. It starts from the clock, because the books outlive a run.
	lastID atomic.Int64

	mu  sync.Mutex
	out io.Writer
}

// Run plays the story, says what to try next, and serves until ctx ends. With
// no address to listen on, it takes port 8080 or, if that is in use, any other.
func Run(ctx context.Context, dir, listen string, out io.Writer) (err error) {
	s := &sandbox{World: standin.NewWorld(), dir: dir, out: out}
	defer s.Close()
	s.addDestinations()
	s.lastID.Store(time.Now().UnixMilli())
	s.say("Tingting SANDBOX. The product and its Postgres are real. The bank, SePay, Telegram, Zalo,\n"+
		"e-mail and Google Sheets are stand-ins on this machine, and no money moves. Data and log: %s\n", dir)

	listen = cmp.Or(listen, os.Getenv("TINGTING_LISTEN"))
	listener, err := net.Listen("tcp", cmp.Or(listen, "127.0.0.1:8080"))
	if listen == "" && errors.Is(err, syscall.EADDRINUSE) {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return err
	}
	defer listener.Close()
	release, err := s.takeFolder()
	if err != nil {
		return err
	}
	defer release.Close()
	database, err := embeddedpg.Open(ctx, filepath.Join(dir, "postgres"), embeddedpg.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, database.Close()) }()

	settings, err := s.settings(ownAddress(listener), database.URL)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(dir, "tingting.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	if s.app, err = app.New(settings, app.NewLog(log, settings, slog.LevelInfo), app.Host{Sandbox: true}); err != nil {
		return err
	}
	defer s.app.Close()
	defer database.KeepAlive(ctx, s.app.Log)()
	if _, err := migrations.Apply(ctx, s.app.DB); err != nil {
		return err
	}
	// Before the refresher starts: this run's Zalo has never heard of the last run's pair.
	if _, err := s.app.Tokens.Import(ctx, oaID, s.newOA().Refresh); err != nil {
		return err
	}

	serving, stop := context.WithCancel(ctx)
	defer stop()
	served := make(chan error, 1)
	go func() { served <- s.app.Serve(serving, listener, s.handler()) }()
	if err := s.play(serving); err != nil && ctx.Err() == nil {
		stop()
		return errors.Join(fmt.Errorf("the story went wrong: %w", err), <-served)
	}
	return <-served
}

// ownAddress is how this machine reaches the listener.
func ownAddress(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

// hookKey opens the hook of rules.yaml.
const hookKey = "TINGTING_HOOK_BOOKING_KEY"

// ownerChat is a private chat that the sandbox's bot may write to.
const ownerChat = "100000001"

// addDestinations lets any recipe be tried: every template id and every spreadsheet's link works.
func (s *sandbox) addDestinations() {
	s.business, s.sheets = s.AddZaloBusiness(), s.AddSheets()
	s.mail, s.zaloBot = s.AddMail(), s.AddZaloBot()
	s.Settings[hookKey] = rand.Text()
	s.business.ApproveAny()
	s.sheets.CreateAny()
	s.Telegram.Join(ownerChat)
	s.Settings["TINGTING_ENDPOINT_SHOP_URL"] = s.Settings["TINGTING_FORWARD_URL"]
	s.Settings["TINGTING_ENDPOINT_SHOP_SECRET"] = s.Settings["TINGTING_FORWARD_SECRET"]
}

// takeFolder keeps a second sandbox out, whose drainer would send this one's notices to its own Telegram.
func (s *sandbox) takeFolder() (io.Closer, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(s.dir)
	if err != nil {
		return nil, err
	}
	if syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return nil, errors.Join(fmt.Errorf("a sandbox is already running in %s; stop it first", s.dir), folder.Close())
	}
	return folder, nil
}

// settings keeps the last run's own keys, so that its links and logins still
// work, and writes a .env with which other commands can join the sandbox.
func (s *sandbox) settings(address, databaseURL string) (*config.Settings, error) {
	path := filepath.Join(s.dir, ".env")
	last, err := config.ReadDotenv(path)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"TINGTING_ENCRYPTION_KEY", "TINGTING_API_KEY", "TINGTING_ZALO_READ_KEY", "TINGTING_ADMIN_PASSWORD", hookKey} {
		s.Settings[name] = cmp.Or(last[name], s.Settings[name])
	}
	s.Settings["TINGTING_PUBLIC_URL"], s.Settings["TINGTING_DATA_DIR"] = address, "."
	var dotenv strings.Builder
	dotenv.WriteString("# The sandbox's settings, written anew at each start.\n")
	for _, name := range slices.Sorted(maps.Keys(s.Settings)) {
		value := s.Settings[name]
		if strings.ContainsAny(value, `" `) {
			value = "'" + value + "'"
		}
		fmt.Fprintf(&dotenv, "%s=%s\n", name, value)
	}
	if err := os.WriteFile(path, []byte(dotenv.String()), 0o600); err != nil {
		return nil, err
	}
	s.Settings["TINGTING_DATABASE_URL"], s.Settings["TINGTING_DATA_DIR"] = databaseURL, s.dir
	return config.From(s.Settings)
}

func (s *sandbox) say(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintf(s.out, format+"\n", args...)
}
