package lambda_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// desk is the folder from which a person deploys. Its sam is a script that hands its arguments to the stand-in.
type desk struct {
	*stack
	dotenv config.Values // names that start with PG or AWS_ are the shell's too
	sam    *formation
	awsURL string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	d := emptyDesk(t, pgtest.New(t))
	d.dotenv = maps.Clone(d.Settings)
	d.dotenv["TINGTING_STACK"], d.dotenv["TINGTING_ALERT_EMAIL"] = stackName, "owner@example.com"
	d.dotenv["TINGTING_DATABASE_URL"] = d.line.URL
	return d
}

// emptyDesk has sam and something for it to deploy, but no settings.
func emptyDesk(t *testing.T, pg *pgtest.Database) desk {
	s := newStack(t, pg)
	sam := &formation{account: s.aws, statuses: map[string][]string{}, made: map[string]string{}, memory: 1769, memoryCap: 10240}
	sam.deploy = func(_ string, secret cloud.Secret) {
		deployed := readTemplate(t, secret, s.URL)
		s.aws.with(func() { s.aws.template = deployed })
	}
	d := desk{stack: s, sam: sam, awsURL: serve(t, sam)}
	script := fmt.Sprintf("#!/bin/sh\nexec %s -sS --fail-with-body --data-raw \"$*\" %s\n", rig.Tool(t, "curl"), d.awsURL)
	must(t, os.MkdirAll(filepath.Join(s.Dir, "dist", "migrate"), 0o700))
	for _, file := range []string{"template.yaml", "dist/migrate/bootstrap", "sam"} {
		must(t, os.WriteFile(filepath.Join(s.Dir, file), []byte(script), 0o700))
	}
	return d
}

func (d desk) tingting(wantCode int, command string, phrases ...string) string {
	d.t.Helper()
	var dotenv strings.Builder
	for name, value := range d.dotenv {
		fmt.Fprintf(&dotenv, "%s=%s\n", name, value)
	}
	path := filepath.Join(d.Dir, ".env")
	must(d.t, os.WriteFile(path, []byte(dotenv.String()), 0o600))
	cmd := d.Command(d.t, strings.Fields(command)...)
	cmd.Env = append(awsEnv("test", d.awsURL), "PATH="+d.Dir)
	for name, value := range d.dotenv {
		if strings.HasPrefix(name, "PG") || strings.HasPrefix(name, "AWS_") {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	output, _ := cmd.CombinedOutput() // the exit code says
	if code := cmd.ProcessState.ExitCode(); code != wantCode {
		d.t.Fatalf("tingting %s exited with %d: %s", command, code, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(string(output), phrase) {
			d.t.Errorf("tingting %s did not print %q: %s", command, phrase, output)
		}
	}
	for name, value := range d.dotenv {
		if regexp.MustCompile(`(KEY|SECRET|TOKEN|PASSWORD)$`).MatchString(name) && value != "" && strings.Contains(string(output), value) {
			d.t.Errorf("tingting %s printed %s", command, name)
		}
	}
	after, err := config.ReadDotenv(path)
	must(d.t, err)
	maps.Copy(d.dotenv, after)
	return string(output)
}

func (d desk) samCalls() (calls []string) {
	d.sam.with(func() { calls = slices.Clone(d.sam.calls) })
	return calls
}

// current is what the first release's functions read again every two minutes.
func (d desk) current() config.Values {
	secret, err := d.admin.ReadSecret(d.t.Context(), stackName+"/settings", "")
	must(d.t, err)
	return secret.Values
}

func TestDeployStoresTheSettingsAndGivesSamEveryParameter(t *testing.T) {
	d := newDesk(t)
	const googleKey = `{"type":"service_account","client_email":"shop@example.iam.gserviceaccount.com","private_key":%q}`
	key := fmt.Sprintf(googleKey, newPrivateKey(t))
	must(t, os.WriteFile(filepath.Join(d.Dir, "key.json"), []byte(key), 0o600))
	d.dotenv["TINGTING_GOOGLE_KEY_FILE"] = "key.json"
	d.tingting(0, "deploy", "Creating the secret shop/settings", d.URL+"/webhooks/sepay", d.URL+"/console", "owner@example.com")
	if secret := d.current(); secret["TINGTING_API_KEY"] != d.dotenv["TINGTING_API_KEY"] || secret["TINGTING_GOOGLE_KEY"] != key ||
		secret["TINGTING_DATA_DIR"]+secret["TINGTING_GOOGLE_KEY_FILE"] != "" {
		t.Errorf("the secret holds %v", slices.Collect(maps.Keys(secret)))
	}
	if program, err := os.Stat(filepath.Join(d.Dir, "dist/migrate/bootstrap")); err != nil || program.Mode().Perm() != 0o755 {
		t.Errorf("Lambda could not start the function: %+v, %v", program, err)
	}
	var given []string
	for _, parameter := range regexp.MustCompile(`(\w+)=\S`).FindAllStringSubmatch(d.samCalls()[0], -1) {
		given = append(given, parameter[1])
	}
	if slices.Sort(given); !slices.Equal(given, []string{"AlertEmail", "SecretArn", "SecretVersion"}) {
		t.Errorf("sam %s", d.samCalls()[0])
	}

	d.tingting(0, "deploy", "is up to date")
	d.dotenv["TINGTING_API_KEY"], d.dotenv["TINGTING_PAYOS_CHECKSUM_KEY"] = "another-api-key", ""
	d.tingting(0, "deploy", "TINGTING_API_KEY changed, TINGTING_PAYOS_CHECKSUM_KEY removed")
	if calls := d.samCalls(); calls[0] != calls[1] || calls[1] == calls[2] || d.current()["TINGTING_API_KEY"] != "another-api-key" {
		t.Errorf("only a changed secret gets a new version: %v", calls)
	}

	database := d.dotenv["TINGTING_DATABASE_URL"]
	d.dotenv["TINGTING_DATABASE_URL"] = pgtest.Empty(t).URL
	d.tingting(0, "deploy", "The new database is EMPTY")
	d.dotenv["TINGTING_DATABASE_URL"] = database
	d.tingting(0, "deploy")

	// A pipeline, or a deployment that was cut short, leaves another version current than the one in force.
	edited, err := d.admin.AddVersion(t.Context(), stackName+"/settings", config.Values{"TINGTING_STACK": stackName})
	must(t, errors.Join(err, d.admin.MakeCurrent(t.Context(), edited)))

	// Commands now act on the stack, even from a .env that only points at it.
	maps.DeleteFunc(d.dotenv, func(name, _ string) bool { return name != "TINGTING_SECRET_ID" })
	d.PG.Exec(t, `SELECT tingting.enqueue('telegram.send', '{"text":"later"}', NULL, now() + interval '1 day')`)
	d.takeWakes()
	d.tingting(0, "tasks retry 1")
	if woken := d.takeWakes(); !slices.Equal(woken, []string{"drain-queue"}) {
		t.Errorf("woken: %v", woken)
	}
}

func newPrivateKey(t *testing.T) []byte {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

func TestDeployTakesANewEncryptionKeyWhileTheOldOneIsKept(t *testing.T) {
	d := newDesk(t)
	const name, twin = "TINGTING_ENCRYPTION_KEY", "TINGTING_OLD_ENCRYPTION_KEY"
	d.tingting(0, "deploy")
	d.Zalo.AddOA(oaID, "Tiệm may")
	_, err := d.App(t, app.Host{}).Tokens.Import(t.Context(), oaID, d.Zalo.Mint(oaID).Refresh)
	must(t, err)
	d.dotenv[twin], d.dotenv[name] = d.dotenv[name], seal.NewKey().Base64()
	d.tingting(0, "deploy", twin+" added")

	delete(d.dotenv, twin)
	d.tingting(1, "deploy", "not sealed with the new key yet")
	d.passTo(time.Now().Add(7 * time.Hour))
	d.tingting(0, "run refresh")
	d.tingting(0, "deploy", twin+" removed")
}

func TestDeployReplacesTheEncryptionKeyOnlyWhenTold(t *testing.T) {
	d := newDesk(t)
	const name = "TINGTING_ENCRYPTION_KEY"
	first := d.dotenv[name]
	d.tingting(0, "deploy")
	d.dotenv[name] = seal.NewKey().Base64()
	d.tingting(1, "deploy", "nothing was changed", "TINGTING_OLD_ENCRYPTION_KEY", "--replace-key")
	if d.current()[name] != first || len(d.samCalls()) != 1 {
		t.Fatal("the refusal changed something")
	}
	d.tingting(0, "deploy --replace-key")
	if d.current()[name] != d.dotenv[name] {
		t.Error("the key was not replaced")
	}
	d.dotenv["TINGTING_STACK"] = "second"
	d.tingting(1, "deploy", "belongs to the stack shop")
}

func TestDeployChangesNothingWhileASettingIsWrong(t *testing.T) {
	d := newDesk(t)
	const database = "TINGTING_DATABASE_URL"
	owner, err := url.Parse(d.PG.URL)
	must(t, err)
	password, _ := owner.User.Password()
	passwordless, guest := *owner, *owner
	passwordless.User, guest.User = url.User(owner.User.Username()), url.UserPassword("guest_"+strings.ToLower(rand.Text()), password)
	d.clock.Exec(t, fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD '%s'`, guest.User.Username(), password))
	defer d.clock.Exec(t, `DROP ROLE `+guest.User.Username())
	d.dotenv["PGPASSWORD"] = password
	for _, c := range []struct{ name, value, cause string }{
		{"TINGTING_ALERT_EMAIL", "", "is not set"},
		{"TINGTING_ADMIN_PASSWORD", "hunter2", "at least"},
		{"TINGTING_BANK", "Nowhere Bank", ""},
		{"TINGTING_ZALO_APP_SECRET", "", "is needed"},
		{"TINGTING_DATABASE_CA_FILE", "lost.crt", "does not exist"},
		{database, strings.Replace(d.PG.URL, "/test_", "/lost_", 1), "does not work"},
		{database, d.PG.URL + "&sslrootcert=/home/lan/root.crt", "a file that Lambda will not have"},
		{database, passwordless.String(), "PGPASSWORD"},
		{database, "postgres://shop:secret@[::1]:9/shop", "no IPv4 address"},
		{database, guest.String(), "lacks the right to CREATE"},
		{database, d.PG.URL + "&default_transaction_read_only=on", "read-only"},
		{"TINGTING_FORWARD_URL", "http://[::1]:9/events", "no IPv4 address"},
	} {
		good := d.dotenv[c.name]
		d.dotenv[c.name] = c.value
		d.tingting(1, "deploy", c.name, c.cause)
		d.dotenv[c.name] = good
	}
	d.dotenv["TINGTING_SMTP_URL"], d.dotenv["TINGTING_EMAIL_FROM"] = "smtp://[::1]:9", "shop@example.com"
	d.tingting(1, "deploy", "TINGTING_SMTP_URL", "no IPv4 address")
	must(t, os.Remove(filepath.Join(d.Dir, "sam")))
	d.tingting(1, "deploy", "SAM CLI")
	secrets, err := d.secrets().ListSecrets(t.Context(), &secretsmanager.ListSecretsInput{})
	if err != nil || len(secrets.SecretList) > 0 || len(d.samCalls()) > 0 {
		t.Errorf("%+v, %v, sam %v", secrets, err, d.samCalls())
	}
}
