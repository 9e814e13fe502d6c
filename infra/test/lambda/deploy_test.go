package lambda_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/seal"
)

// desk is the folder from which a person deploys. Its sam only notes how it was called.
type desk struct {
	*stack
	dotenv config.Values
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	s := newStack(t, pgtest.New(t))
	d := desk{s, maps.Clone(s.Settings)}
	clear(s.Settings) // the command gets them from .env alone
	d.dotenv["TINGTING_STACK"], d.dotenv["TINGTING_ALERT_EMAIL"] = stackName, "owner@example.com"
	must(t, os.MkdirAll(filepath.Join(s.Dir, "dist", "migrate"), 0o700))
	for _, file := range []string{"template.yaml", "dist/migrate/bootstrap", "sam"} {
		must(t, os.WriteFile(filepath.Join(s.Dir, file), []byte("#!/bin/sh\necho \"$@\" >> sam.log\n"), 0o700))
	}
	s.aws.with(func() { s.aws.template = readTemplate(t, "", s.URL) })
	return d
}

func (d desk) tingting(wantCode int, command string, phrases ...string) {
	d.t.Helper()
	var dotenv strings.Builder
	for name, value := range d.dotenv {
		fmt.Fprintf(&dotenv, "%s=%s\n", name, value)
	}
	path := filepath.Join(d.Dir, ".env")
	must(d.t, os.WriteFile(path, []byte(dotenv.String()), 0o600))
	cmd := d.Command(d.t, strings.Fields(command)...)
	cmd.Env = append(awsEnv("test", d.awsURL), "PATH="+d.Dir)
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
}

func (d desk) samCalls() []string {
	log, _ := os.ReadFile(filepath.Join(d.Dir, "sam.log")) // there is none before the first call
	return slices.Collect(strings.Lines(string(log)))
}

func (d desk) secret() (values config.Values) {
	secret, err := d.secrets.GetSecretValue(d.t.Context(), &secretsmanager.GetSecretValueInput{SecretId: new(stackName + "/settings")})
	must(d.t, err)
	must(d.t, json.Unmarshal([]byte(*secret.SecretString), &values))
	return values
}

func TestDeployStoresTheSettingsAndGivesSamEveryParameter(t *testing.T) {
	d := newDesk(t)
	d.tingting(0, "deploy", "Creating the secret shop/settings", d.URL+"/webhooks/sepay", d.URL+"/console", "owner@example.com")
	if secret := d.secret(); secret["TINGTING_API_KEY"] != d.dotenv["TINGTING_API_KEY"] || secret["TINGTING_DATA_DIR"] != "" {
		t.Errorf("the secret holds %v", slices.Collect(maps.Keys(secret)))
	}
	var given []string
	for _, parameter := range regexp.MustCompile(`(\w+)=\S`).FindAllStringSubmatch(d.samCalls()[0], -1) {
		given = append(given, parameter[1])
	}
	if slices.Sort(given); !slices.Equal(given, slices.Sorted(maps.Keys(readTemplate(t, "", "").Parameters))) {
		t.Errorf("sam %s", d.samCalls()[0])
	}

	d.tingting(0, "deploy", "is up to date")
	d.dotenv["TINGTING_API_KEY"], d.dotenv["TINGTING_PAYOS_CHECKSUM_KEY"] = "another-api-key", ""
	d.tingting(0, "deploy", "TINGTING_API_KEY changed, TINGTING_PAYOS_CHECKSUM_KEY removed")
	if calls := d.samCalls(); calls[0] != calls[1] || calls[1] == calls[2] || d.secret()["TINGTING_API_KEY"] != "another-api-key" {
		t.Errorf("only a changed secret gets a new version: %v", calls)
	}

	// Commands now act on the stack, even from a .env that only points at it.
	maps.DeleteFunc(d.dotenv, func(name, _ string) bool { return name != "TINGTING_SECRET_ID" })
	d.PG.Exec(t, `SELECT tingting.enqueue('telegram.send', '{"text":"later"}', NULL, now() + interval '1 day')`)
	d.tingting(0, "tasks retry 1")
	d.aws.with(func() {
		if !slices.Equal(d.aws.wakes, []string{"drain-queue"}) {
			t.Errorf("woken: %v", d.aws.wakes)
		}
	})
}

func TestDeployReplacesTheEncryptionKeyOnlyWhenTold(t *testing.T) {
	d := newDesk(t)
	const name = "TINGTING_ENCRYPTION_KEY"
	first := d.dotenv[name]
	d.tingting(0, "deploy")
	d.dotenv[name] = seal.NewKey().Base64()
	d.tingting(1, "deploy", "nothing was changed", "--replace-key")
	if d.secret()[name] != first || len(d.samCalls()) != 1 {
		t.Fatal("the refusal changed something")
	}
	d.tingting(0, "deploy --replace-key")
	if d.secret()[name] != d.dotenv[name] {
		t.Error("the key was not replaced")
	}
	d.dotenv["TINGTING_STACK"] = "second"
	d.tingting(1, "deploy", "belongs to the stack shop")
}

func TestDeployChangesNothingWhileASettingIsWrong(t *testing.T) {
	d := newDesk(t)
	for name, value := range (config.Values{
		"TINGTING_ALERT_EMAIL": "", "TINGTING_DATABASE_URL": "postgres://shop@127.0.0.1:9/shop",
		"TINGTING_ADMIN_PASSWORD": "hunter2", "TINGTING_BANK": "Nowhere Bank", "TINGTING_ZALO_APP_SECRET": "",
	}) {
		good := d.dotenv[name]
		d.dotenv[name] = value
		d.tingting(1, "deploy", name)
		d.dotenv[name] = good
	}
	must(t, os.Remove(filepath.Join(d.Dir, "sam")))
	d.tingting(1, "deploy", "SAM CLI")
	secrets, err := d.secrets.ListSecrets(t.Context(), &secretsmanager.ListSecretsInput{})
	if err != nil || len(secrets.SecretList) > 0 || len(d.samCalls()) > 0 {
		t.Errorf("%+v, %v, sam %v", secrets, err, d.samCalls())
	}
}
