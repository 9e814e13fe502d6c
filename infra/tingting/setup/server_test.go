package setup_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/infra/tingting/setup"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Without sam, setup never looks at AWS.
func TestMain(m *testing.M) {
	if sam, err := exec.LookPath("sam"); err == nil {
		os.Setenv("PATH", strings.ReplaceAll(os.Getenv("PATH"), filepath.Dir(sam), os.DevNull))
	}
	m.Run()
}

// server is a folder on a machine to which only pay.shop.example leads.
type server struct {
	t   *testing.T
	dir string
}

func newServer(t *testing.T) server {
	t.Parallel()
	return server{t, t.TempDir()}
}

func (s server) run(ctx context.Context, flags setup.Flags, typed io.Reader) (string, error) {
	var out strings.Builder
	err := setup.Run(ctx, flags, setup.Shell{
		Dotenv: filepath.Join(s.dir, ".env"), In: typed, Out: &out,
		LookupHost: func(_ context.Context, host string) ([]string, error) {
			if host != "pay.shop.example" {
				return nil, errors.New("no such host")
			}
			return []string{"203.0.113.7"}, nil
		},
	})
	return fmt.Sprintln(out.String(), err), err
}

// setup types the lines, and wants the phrases in what is printed.
func (s server) setup(succeeds bool, flags setup.Flags, lines string, phrases ...string) string {
	s.t.Helper()
	output, err := s.run(s.t.Context(), flags, strings.NewReader(lines))
	if (err == nil) != succeeds || strings.Contains(output, "%!") {
		s.t.Fatal(output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			s.t.Errorf("want %q in:\n%s", phrase, output)
		}
	}
	return output
}

func (s server) dotenv() config.Values {
	values, err := config.ReadDotenv(filepath.Join(s.dir, ".env"))
	must(s.t, err)
	return values
}

func (s server) saved() config.Values {
	file, err := deploy.SavedIn(blob.Folder{Dir: filepath.Join(s.dir, ".tingting")}, s.dotenv())
	must(s.t, err)
	contents, err := file.Read(s.t.Context())
	must(s.t, err)
	return contents.Values
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func prompts(output string) int { return len(regexp.MustCompile(`(?m)^> `).FindAllString(output, -1)) }

func TestThreeAnswersSetUpAServerAndARepeatChangesNothing(t *testing.T) {
	s, pg := newServer(t), pgtest.Empty(t)
	output := s.setup(true, setup.Flags{Email: "<owner@example.com>"}, "2\nhttps://Pay.Shop.Example/\npsql '"+pg.URL+"'\r\n",
		"leads to 203.0.113.7", "NO alerts by e-mail", "https://pay.shop.example/console", "WorkingDirectory="+s.dir)
	first := s.dotenv()
	settings, err := config.From(first)
	must(t, err)
	if prompts(output) != 3 || settings.Listen != ":443" || settings.DatabaseURL != pg.URL || settings.AlertEmail != "owner@example.com" || s.saved()["TINGTING_LANGUAGE"] != "en" {
		t.Errorf("%v:\n%s", first, output)
	}
	if analyze, err := exec.LookPath("systemd-analyze"); err == nil {
		if faults, err := exec.Command(analyze, "verify", filepath.Join(s.dir, "tingting.service")).CombinedOutput(); err != nil || strings.Contains(string(faults), "tingting.service") {
			t.Errorf("the unit: %v: %s", err, faults)
		}
	}

	output = s.setup(true, setup.Flags{}, "", "Recovery key", settings.EncryptionKey, settings.AdminPassword)
	if prompts(output) != 0 || fmt.Sprint(s.dotenv()) != fmt.Sprint(first) {
		t.Errorf("the repeat:\n%s", output)
	}
	s.setup(false, setup.Flags{Database: pgtest.Empty(t).URL}, "", "this one is empty")

	s.setup(true, setup.Flags{NewKey: true, NewPassword: true}, "")
	if now := s.dotenv(); now["TINGTING_OLD_ENCRYPTION_KEY"] != settings.EncryptionKey || now["TINGTING_ENCRYPTION_KEY"] == settings.EncryptionKey ||
		now["TINGTING_ADMIN_PASSWORD"] == settings.AdminPassword {
		t.Errorf("after new keys: %v", now)
	}
	s.setup(false, setup.Flags{NewKey: true}, "", "has not ended", "`tingting status`")
}

func TestAServerWithoutADomainIsRemembered(t *testing.T) {
	s := newServer(t)
	if output := s.setup(true, setup.Flags{}, "en\nserver\n\n"); prompts(output) != 3 {
		t.Errorf("it asked for an e-mail address that it would not write to:\n%s", output)
	}
	for _, set := range [][]string{nil, {"SMTP_URL=smtp://mail.invalid", "EMAIL_FROM=shop@example.com", "PUBLIC_URL=https://pay.invalid"}} {
		output := s.setup(true, setup.Flags{Set: set}, "", "systemd")
		if prompts(output) != 0 || strings.Contains(output, "NO alerts by e-mail") != (set == nil) || strings.Contains(output, "NO public address") != (set == nil) {
			t.Errorf("with %v:\n%s", set, output)
		}
		must(t, os.Remove(filepath.Join(s.dir, "tingting.service")))
	}
}

func TestNoKeyThatIsNeededIsThrownAway(t *testing.T) {
	s, pg := newServer(t), pgtest.New(t)
	s.setup(true, setup.Flags{Language: "en", Where: "server", Database: pg.URL}, "")
	refused := func(phrase string, flags setup.Flags) {
		t.Helper()
		before := s.dotenv()
		if s.setup(false, flags, "", phrase); !maps.Equal(s.dotenv(), before) {
			t.Fatalf("%v changed .env", flags.Set)
		}
	}
	refused("--new-key", setup.Flags{Set: []string{"ENCRYPTION_KEY="}})
	refused("--new-key", setup.Flags{Set: []string{"ENCRYPTION_KEY=" + seal.NewKey().Base64()}})

	first, err := seal.ParseKey(s.dotenv()["TINGTING_ENCRYPTION_KEY"])
	must(t, err)
	s.setup(true, setup.Flags{NewKey: true}, "")
	drop := setup.Flags{Set: []string{"OLD_ENCRYPTION_KEY="}}
	refused("still needs the old key", drop)
	refused("still needs the old key", setup.Flags{Set: drop.Set, NewKey: true})

	// As serve does when it starts. It has yet to reach a Zalo pair.
	folder := blob.Folder{Dir: filepath.Join(s.dir, ".tingting")}
	file, err := deploy.SavedIn(folder, s.dotenv())
	must(t, err)
	must(t, file.Reseal(t.Context()))
	must(t, token.EscrowIn(folder).Put(t.Context(), "1", []byte(first.Seal("a pair", "1"))))
	refused("still needs the old key", drop)

	must(t, token.EscrowIn(folder).Delete(t.Context(), "1"))
	if s.setup(true, drop, ""); s.dotenv()["TINGTING_OLD_ENCRYPTION_KEY"] != "" || s.saved()["TINGTING_LANGUAGE"] != "en" {
		t.Errorf(".env has %v", s.dotenv())
	}
}

func TestEachWrongAnswerIsExplainedInVietnameseAndAskedAgain(t *testing.T) {
	s, pg := newServer(t), pgtest.Empty(t)
	address, err := url.Parse(pg.URL)
	must(t, err)
	with := func(password string) string {
		return "postgresql://" + address.User.Username() + ":" + password + "@" + address.Host + address.RequestURI()
	}
	output := s.setup(true, setup.Flags{}, strings.Join([]string{
		"9", "",
		"my shop", "203.0.113.7", "tiệm.example",
		"https://console.neon.tech/app", with("[YOUR-PASSWORD]"), with("****************"), with("not-the-password"),
		pg.URL + "&default_transaction_read_only=on", strings.Replace(pg.URL, "/test_", "/lost_", 1), "",
	}, "\n"), "gõ một tên miền", "Chưa tìm thấy xn--", "chưa phải địa chỉ", "chưa có mật khẩu thật", "Sai mật khẩu", "không có đủ quyền ghi",
		"Không dùng được cơ sở dữ liệu", "Khoá khôi phục")
	if got := s.dotenv(); len(got) != 3 || strings.Contains(output, "not-the-password") {
		t.Errorf("%v:\n%s", got, output)
	}
}

func TestAPasswordMayBeTypedIntoTheAddressAsItIs(t *testing.T) {
	s, pg := newServer(t), pgtest.Empty(t)
	address, err := url.Parse(pg.URL)
	must(t, err)
	owner, admin := "owner_"+strings.TrimPrefix(address.Path, "/"), pg.Superuser(t)
	admin.Exec(t, "CREATE ROLE "+owner+" LOGIN IN ROLE "+address.User.Username())
	defer admin.Exec(t, "DROP ROLE "+owner)
	for typed, password := range map[string]string{"p@ss#w/rd? 100%": "p@ss#w/rd? 100%", "[Tiệm$1]": "Tiệm$1", "a%40b": "a@b"} {
		admin.Exec(t, "ALTER ROLE "+owner+" PASSWORD '"+password+"'")
		s.dir = t.TempDir()
		flags := setup.Flags{Language: "en", Where: "server", Database: `DATABASE_URL="postgresql://` + owner + ":" + typed + "@" + address.Host + address.RequestURI() + `"`}
		s.setup(true, flags, "", "The database works")
	}
}

func TestADownloadedCertificateIsFoundByItsName(t *testing.T) {
	s, home := server{t, t.TempDir()}, t.TempDir()
	urls, authority := pgtest.OverTLS(t, 1)
	t.Setenv("HOME", home)
	flags := setup.Flags{Language: "en", Where: "server", Database: strings.Split(urls[0], "?")[0] + "?sslmode=verify-full"}
	s.setup(false, flags, "", "Download certificate")
	must(t, os.WriteFile(filepath.Join(home, "prod-ca-2021 (1).crt"), []byte(authority), 0o600))
	s.setup(true, flags, "")
	if s.dotenv()["TINGTING_DATABASE_CA"] != strings.TrimSpace(authority) {
		t.Errorf(".env has %v", s.dotenv())
	}
}

func TestBooksThatExistGetNoNewKeyUnasked(t *testing.T) {
	s, books := newServer(t), bookstest.New(t)
	pg := books.PG
	_, err := books.Recorder.Record(t.Context(), "sepay", bank.Batch{Transfers: []bank.Transfer{bookstest.Credit(1, 5000, "tien ao")}})
	must(t, err)
	flags := setup.Flags{Language: "en", Where: "server", Database: pg.URL}
	s.setup(false, flags, "", "--recovery-key")
	flags.RecoveryKey = "cut-short"
	s.setup(false, flags, "", "44 characters")
	if s.dotenv() != nil {
		t.Errorf("a refusal wrote %v", s.dotenv())
	}
	flags.RecoveryKey = seal.NewKey().Base64()
	s.setup(true, flags, "", flags.RecoveryKey)
	flags.RecoveryKey = seal.NewKey().Base64()
	s.setup(false, flags, "", "another recovery key")
}

func TestAReleasedDotenvKeepsItsSettingsUntilTheOwnerMovesThem(t *testing.T) {
	s := newServer(t)
	fromInit, err := os.ReadFile("testdata/released.env")
	must(t, err)
	released := strings.NewReplacer("DATABASE_URL=", "DATABASE_URL="+pgtest.New(t).URL, "LANGUAGE=vi", "LANGUAGE=en", "_BANK=", "_BANK=MB",
		"BANK_ACCOUNT=", "BANK_ACCOUNT=0011223344").Replace(string(fromInit)) + "TINGTING_ENDPOINT_CRM_URL=http://127.0.0.1:9/crm\n"
	path := filepath.Join(s.dir, ".env")
	must(t, os.WriteFile(path, []byte(released), 0o600))
	s.setup(true, setup.Flags{Where: "server"}, "", "locked in the console: API_KEY, BANK, BANK_ACCOUNT, LANGUAGE, ZALO_DAILY_LIMIT, ZALO_READ_KEY.")
	if text, _ := os.ReadFile(path); string(text) != released || len(s.saved()) > 0 {
		t.Errorf("without a yes: %s, %v", text, s.saved())
	}
	s.setup(true, setup.Flags{Where: "server"}, "perhaps\nyes\n")
	if left := s.dotenv(); left["TINGTING_BANK"] != "" || left["TINGTING_ENDPOINT_CRM_URL"] == "" || s.saved()["TINGTING_BANK_ACCOUNT"] != "0011223344" {
		t.Errorf(".env has %v, and the file %v", left, s.saved())
	}
}

func TestEnterDoesNotTakeAReleasedServerToAWS(t *testing.T) {
	s := newServer(t)
	released, err := os.ReadFile("testdata/released.env")
	must(t, errors.Join(err, os.WriteFile(filepath.Join(s.dir, ".env"), released, 0o600), os.MkdirAll(filepath.Join(s.dir, ".tingting", "postgres"), 0o700)))
	s.setup(true, setup.Flags{Language: "en"}, "\nserver\n", "type server", "a shop's data already", "systemd")
}

func TestCtrlCAtAQuestionEndsItAndWritesNothing(t *testing.T) {
	s := newServer(t)
	ctx, interrupt := context.WithCancel(t.Context())
	typed, keyboard := io.Pipe()
	defer keyboard.Close()
	go func() {
		fmt.Fprintln(keyboard, "en")
		fmt.Fprintln(keyboard, "server")
		interrupt()
	}()
	if output, err := s.run(ctx, setup.Flags{}, typed); err == nil || !strings.Contains(output, "Stopped") || s.dotenv() != nil {
		t.Errorf("%v:\n%s", s.dotenv(), output)
	}
}
