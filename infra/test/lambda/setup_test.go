package lambda_test

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/cfn"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// cloudShell is a folder in which the command runs with only sam on its PATH, and with no setting.
type cloudShell struct {
	desk
	command, dir string
	variables    []string
}

func (d desk) shell() *cloudShell { return &cloudShell{desk: d, command: rig.Binary(d.t), dir: d.Dir} }

func (c *cloudShell) prepare(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), c.command, args...)
	cmd.Dir, cmd.Env = c.dir, slices.Concat(awsEnv("test", c.awsURL), []string{"PATH=" + c.Dir, "HOME=" + c.dir}, c.variables)
	return cmd
}

// run types the lines at a command, and wants the phrases in what it prints.
func (c *cloudShell) run(wantCode int, command, lines string, phrases ...string) string {
	c.t.Helper()
	cmd := c.prepare(strings.Fields(command)...)
	cmd.Stdin = strings.NewReader(lines)
	output, _ := cmd.CombinedOutput() // the exit code says
	if code := cmd.ProcessState.ExitCode(); code != wantCode || strings.Contains(string(output), "%!") {
		c.t.Fatalf("tingting %s exited with %d: %s", command, code, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(string(output), phrase) {
			c.t.Errorf("tingting %s did not print %q: %s", command, phrase, output)
		}
	}
	return string(output)
}

func (c *cloudShell) forget() { must(c.t, os.Remove(filepath.Join(c.dir, ".env"))) }

func prompts(output string) int { return len(regexp.MustCompile(`(?m)^> `).FindAllString(output, -1)) }

// unpackRelease packs this machine's builds with the Makefile's own recipe, and unpacks them as the manual does.
func unpackRelease(t *testing.T) (folder string) {
	built, folder := rig.Functions(t), t.TempDir()
	archive := filepath.Join(built, "dist", "release", "tingting_test_linux_"+runtime.GOARCH+".tar.gz")
	defer os.Remove(archive)
	for _, step := range [][]string{
		{"make", "-C", rig.Root(t), "archive", "OUT=" + built, "COMMAND_DIR=" + filepath.Dir(rig.Binary(t)), "VERSION=test", "PLATFORM=linux_" + runtime.GOARCH, "COMPRESS=cat"},
		{"tar", "xf", archive, "-C", folder},
	} {
		if printed, err := exec.Command(step[0], step[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v: %s", step, err, printed)
		}
	}
	return folder
}

func TestFromTheArchiveToAFirstNoticeWithNoGo(t *testing.T) {
	t.Parallel()
	d, home := emptyDesk(t, pgtest.Empty(t)), unpackRelease(t)
	shell := &cloudShell{desk: d, command: "./tingting", dir: home}
	for _, host := range []string{"TINGTING_TELEGRAM_URL", "TINGTING_SEPAY_URL"} {
		shell.variables = append(shell.variables, host+"="+d.Settings[host])
	}
	d.aws.with(func() { d.aws.freePlanEnds, d.aws.unconfirmed = time.Now().AddDate(0, 6, 0), true })
	start := func(function string) {
		f := d.template.functions()[function]
		f.CodeURI = filepath.Join(home, f.CodeURI)
		d.functions[function] = startEmulator(t, f, d.stack.awsURL) // past the stand-in for sam, which waits for migrate
	}
	d.sam.with(func() {
		d.sam.memoryCap = 512
		d.sam.deploy = func(template string, secret cloud.Secret) {
			if template != filepath.Join(home, "template.yaml") {
				t.Errorf("sam was given %s", template)
			}
			d.use(secret)
			if len(d.functions) == 0 {
				start("migrate")
				if answer := d.customResource("Schema", cfn.RequestCreate, ""); answer.Status != cfn.StatusSuccess {
					t.Errorf("the migration: %+v", answer)
				}
			}
		}
	})

	output := shell.run(0, "setup --stack "+stackName, "\n\npsql '"+d.line.URL+"'\nchushop@example.com\n", "512 MB", "Free plan", "Confirm subscription")
	shown := regexp.MustCompile(`Trang quản lý +(\S+)\n +Mật khẩu +(\S+)\n +Khoá khôi phục +(\S+)`).FindStringSubmatch(output)
	if prompts(output) != 4 || shown == nil || shown[1] != d.URL+"/console" || shown[3] != d.current()["TINGTING_ENCRYPTION_KEY"] {
		t.Fatal(output)
	}
	if left, _ := os.ReadFile(filepath.Join(home, ".env")); regexp.MustCompile(`KEY|PASSWORD|DATABASE`).Match(left) {
		t.Errorf("a secret is left in CloudShell: %s", left)
	}

	// What the checklist saves. The browser's tests tap through its pages.
	save := "settings set"
	for _, name := range []string{"BANK", "BANK_ACCOUNT", "SEPAY_API_KEY", "TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID"} {
		save += " " + name + " " + d.Settings[config.FullName(name)]
	}
	shell.run(0, save, "")
	for _, function := range []string{"api", "webhook", "drain-queue"} {
		start(function)
	}
	d.Settings["TINGTING_ADMIN_PASSWORD"] = shown[2]
	d.submit(t, "/console/orders/new", "/console/orders/new", url.Values{"amount": {"10k"}, "reference": {"Đơn thử"}})
	code := d.PG.Strings(t, `SELECT code FROM tingting.orders`)[0]
	d.Pay(t, standin.Payment{ID: 1, Amount: 10_000, Memo: code})
	must(t, d.run("drain-queue", "{}"))
	if notice := d.Telegram.Transcript(); !strings.Contains(notice, "✅") || !strings.Contains(notice, code) {
		t.Errorf("Telegram: %s", notice)
	}

	// Months later CloudShell has forgotten all, and opens in another region.
	before := d.current()
	shell.command, shell.dir, shell.variables = filepath.Join(home, "tingting"), t.TempDir(), []string{"AWS_REGION=us-east-1"}
	if output = shell.run(0, "setup", "", "Đã thấy shop shop ở vùng "+region, shown[2], shown[3]); prompts(output) != 0 {
		t.Error(output)
	}
	shell.run(0, "deploy", "", "is up to date")
	if !maps.Equal(d.current(), before) {
		t.Error("the upgrade changed the settings")
	}

	sandbox := d.Spawn(t, shell.prepare("serve", "--sandbox", "--listen", "127.0.0.1:0"))
	sandbox.Await(t, `(?s)got 1 notice.*Ctrl-C`)
	sandbox.Signal(syscall.SIGINT)
}

func TestSetupThatIsStoppedOrFailsCarriesOnWithTheSameKeys(t *testing.T) {
	t.Parallel()
	d := emptyDesk(t, pgtest.New(t))
	shell, flags := d.shell(), "setup --language en --where aws --stack "+stackName
	shell.run(1, flags, "", "--database")
	shell.run(1, flags+" --database postgres://shop:secret@[::1]:9/shop", "", "only IPv6")
	shell.run(1, flags+" --database "+d.line.URL+" --email nobody", "", "one e-mail address")
	d.sam.with(func() { d.sam.barred = true })
	shell.run(1, flags+" --region us-east-1", "", "does not let you do this in us-east-1")

	// Ctrl-C while SAM is at work, which leaves CloudFormation to fail by itself.
	sam := filepath.Join(d.Dir, "sam")
	must(t, os.Rename(sam, sam+".working"))
	must(t, os.WriteFile(sam, fmt.Appendf(nil, "#!/bin/sh\necho Uploading\nexec %s 60\n", rig.Tool(t, "sleep")), 0o700))
	stopped := d.Spawn(t, shell.prepare(strings.Fields(flags+" --database "+d.line.URL+" --email owner@example.com")...))
	stopped.Await(t, "Uploading")
	if code := stopped.Signal(syscall.SIGINT); code != 1 || !strings.Contains(stopped.Output.String(), "run the same command again") {
		t.Fatalf("exit code %d: %s", code, stopped.Output)
	}
	must(t, os.Rename(sam+".working", sam))
	first := d.current()
	d.sam.with(func() {
		d.sam.statuses[stackName], d.sam.failure = []string{"CREATE_IN_PROGRESS", "ROLLBACK_COMPLETE"}, "no route to the database"
	})
	shell.run(1, "setup --email another@example.com", "en\n", "Waiting for AWS", "unfinished shop", "no route to the database")

	d.sam.with(func() { d.sam.failure = "" })
	shell.run(0, "setup --language en", "", first["TINGTING_ENCRYPTION_KEY"], first["TINGTING_ADMIN_PASSWORD"])
	if email := d.current()["TINGTING_ALERT_EMAIL"]; email != "another@example.com" {
		t.Errorf("the corrected answer is lost: %s", email)
	}

	shell.forget()
	shell.run(1, "setup --database "+pgtest.Empty(t).URL, "", "this one is empty", "--stack")
	shell.run(0, "setup --new-password --set public_url=https://pay.shop.example", "", "https://pay.shop.example/console")
	shell.run(0, "setup --set PUBLIC_URL=", "", "TINGTING_PUBLIC_URL removed")
	if now := d.current(); now["TINGTING_ADMIN_PASSWORD"] == first["TINGTING_ADMIN_PASSWORD"] || now["TINGTING_ENCRYPTION_KEY"] != first["TINGTING_ENCRYPTION_KEY"] {
		t.Error("--new-password changed another key than the password")
	}
}

// savedWith reads the saved settings as a function that has only this key.
func (d desk) savedWith(key string) (config.Values, error) {
	file, err := deploy.SavedIn(d.admin.Store(), config.Values{"TINGTING_ENCRYPTION_KEY": key})
	must(d.t, err)
	contents, err := file.Read(d.t.Context())
	return contents.Values, err
}

func TestSetupMovesAReleasedShopsSettingsOnlyWhenTold(t *testing.T) {
	d := newDesk(t)
	const moved, private = "TINGTING_SEPAY_API_KEY", "TINGTING_FORWARD_URL"
	d.tingting(0, "deploy")
	shell, before := d.shell(), d.current()
	shell.run(0, "setup", "", "locked in the console", "SEPAY_API_KEY", "is up to date")

	d.sam.with(func() { d.sam.failure = "no route to the database" })
	shell.run(1, "setup", "yes\n")
	if file, err := config.ReadDotenv(filepath.Join(d.Dir, ".env")); err != nil || file[moved] == "" || !maps.Equal(d.current(), before) {
		t.Errorf("a move that failed took settings away: %v", err)
	}

	d.sam.with(func() { d.sam.failure = "" })
	shell.run(0, "setup --move-settings yes", "", moved+" removed")
	shell.run(0, "deploy", "", "is up to date") // .env does not bring them back
	saved, err := d.savedWith(before["TINGTING_ENCRYPTION_KEY"])
	if now := d.current(); err != nil || now[moved] != "" || now[private] == "" || !maps.Equal(deploy.Overlay(saved, now), before) {
		t.Errorf("%v; the secret has %v, and the file %v", err, slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(saved)))
	}
}

func TestANewKeyResealsTheSavedSettingsOnlyOnceItIsDeployed(t *testing.T) {
	d := newDesk(t)
	const key = "TINGTING_ENCRYPTION_KEY"
	d.tingting(0, "deploy")
	d.tingting(0, "settings set SHOP_NAME Lan")
	wantSealedWith := func(key, when string) {
		t.Helper()
		if saved, err := d.savedWith(key); err != nil || saved["TINGTING_SHOP_NAME"] != "Lan" {
			t.Fatalf("%s: %v, %v", when, saved, err)
		}
	}
	shell, first := d.shell(), d.dotenv[key]
	d.sam.with(func() { d.sam.failure = "no route to the database" })
	shell.run(1, "setup --new-key", "")
	wantSealedWith(first, "after a rollback")

	d.sam.with(func() { d.sam.failure = "" })
	shell.run(0, "setup", "")
	if d.current()[key] == first {
		t.Fatal("the key has not changed")
	}
	wantSealedWith(d.current()[key], "after the deployment")

	d.dotenv[key] = seal.NewKey().Base64()
	d.tingting(0, "deploy --replace-key", "Deploying twice")
	wantSealedWith(d.dotenv[key], "after a key was replaced outright")
	if d.current()["TINGTING_OLD_ENCRYPTION_KEY"] != "" {
		t.Error("the key that was replaced still works")
	}
}
