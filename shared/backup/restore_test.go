package backup_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/staff"
)

// contents has a digest of each table's rows, but for those that a restore is right to lack.
func contents(t *testing.T, pg *pgtest.Database) map[string]string {
	all := map[string]string{}
	for _, table := range pg.Strings(t, `
		SELECT table_name::text FROM information_schema.tables WHERE table_schema = 'tingting' AND table_type = 'BASE TABLE'
		AND table_name NOT IN ('migrations', 'migration_lock', 'write_probe', 'awake_time', 'aws_free_plan', 'backups', 'logins')`) {
		rows := map[string]string{
			"restores":   `(SELECT shop FROM tingting.restores)`,
			"task_queue": `(SELECT * FROM tingting.task_queue WHERE kind <> 'restore.recover')`,
		}[table]
		if rows == "" {
			rows = "tingting." + table
		}
		all[table] = pg.Strings(t, `SELECT count(*) || ' ' || coalesce(md5(string_agg(r::text, '' ORDER BY r::text)), '') FROM `+rows+` r`)[0]
	}
	return all
}

// shape is all that the migrations make.
func shape(t *testing.T, pg *pgtest.Database) []string {
	return pg.Strings(t, `
		SELECT indexdef FROM pg_indexes WHERE schemaname = 'tingting' AND tablename <> 'migration_lock'
		UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'tingting'::regnamespace AND conname !~ '^migration_lock'
		UNION ALL SELECT pg_get_triggerdef(oid) || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
		UNION ALL SELECT pg_get_functiondef(oid) || coalesce(proacl::text, '') FROM pg_proc WHERE pronamespace = 'tingting'::regnamespace
		UNION ALL SELECT concat_ws(' ', table_name, column_name, data_type, column_default) FROM information_schema.columns
		          WHERE table_schema = 'tingting' AND table_name <> 'migration_lock'
		UNION ALL SELECT version_id::text FROM tingting.migrations
		ORDER BY 1`)
}

func TestEveryTableComesBackAsItWas(t *testing.T) {
	live := ruletest.Prepare(t)
	t.Run("a day of trade", func(t *testing.T) { // whose end stops the shop
		live.Live = live.Start(t)
		live.Put(ruletest.Receipt, ruletest.Reminder, ruletest.Cancel, ruletest.Mirror)
		order := live.Book()
		live.Receive(order.Code+" tiền\tcọc \\. \"áo\"\n\\.\n", 500_000)
		live.Receive("không có mã", 70_000)
		live.OK(http.MethodPost, "/v1/orders/"+order.Code+"/entries", `{"kind":"cash","amount":1000000,"idempotency_key":"k"}`)
		live.OK(http.MethodPost, "/v1/events", `{"type":"custom.long","data":{"text":"`+strings.Repeat(`\\.`, 20_000)+`"}}`)
		live.OK(http.MethodPost, "/v1/customers", `{"reference":"HS1","code":"HS1","name":"Lê An"}`)
		live.OK(http.MethodPut, "/v1/customers/HS1/plans/toan", `{"amount":800000}`)
		live.OK(http.MethodPost, "/v1/orders", `{"reference":"books","amount":100000,"customer_code":"HS1"}`)
		live.OK(http.MethodPost, "/v1/customers/HS1/entries", `{"kind":"cash","amount":300000,"idempotency_key":"k"}`)
		_, err := live.Live.Staff.Add(t.Context(), "Lan", staff.Viewer)
		must(t, err)
		live.Rest()
	})
	live.PG.Exec(t, `INSERT INTO tingting.unreadable_bodies (gateway, reason, body) VALUES ('sepay', '', $1::bytea)`, []byte("\x00\xff\\.\n\\000"))
	from := shopIn(t, live.PG, seal.NewKey())
	file, want := from.file(), contents(t, from.pg)
	if bytes.Contains(file, []byte("orders")) {
		t.Error("the file can be read without the key")
	}
	for name, pg := range map[string]*pgtest.Database{"an empty database": pgtest.Empty(t), "a migrated one": pgtest.New(t)} {
		shopIn(t, pg, from.Key).restore(file)
		for table, rows := range contents(t, pg) {
			if rows != want[table] {
				t.Errorf("in %s, %s has %s and had %s", name, table, rows, want[table])
			}
		}
		if applied, err := migrations.Apply(t.Context(), pg.DB); applied > 0 || err != nil || !slices.Equal(shape(t, pg), shape(t, from.pg)) {
			t.Errorf("in %s the schema is not as the migrations make it: %d applied, %v", name, applied, err)
		}
	}
}

// Most tables are empty in any one test, so this asks the file which it has.
func TestABackupHasEveryTableThatIsNotKnownToBeLeftOut(t *testing.T) {
	from := newShop(t)
	from.pg.Exec(t, `CREATE TABLE tingting.of_the_next_version AS SELECT 1 AS id`)
	done := shopIn(t, pgtest.Empty(t), from.Key).restore(from.file())
	got := slices.Concat(slices.Collect(maps.Keys(done.Rows)), done.Foreign)
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(maps.Keys(contents(t, from.pg)))) || len(done.Foreign) != 1 {
		t.Errorf("the backup has %v, of which %v are not the migrations'", got, done.Foreign)
	}
}

func TestAFileThatIsCutChangedOrWronglyKeyedRestoresNothing(t *testing.T) {
	from := newShop(t)
	from.sell(3)
	noise := make([]byte, 130<<10) // several of age's chunks, so that rows are loaded before a late fault is met
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	from.pg.Exec(t, `INSERT INTO tingting.unreadable_bodies (gateway, reason, body) VALUES ('sepay', '', $1::bytea)`, noise)
	file, to := from.file(), shopIn(t, pgtest.Empty(t), from.Key)
	refused := func(what string, r io.Reader, codes ...string) {
		t.Helper()
		if _, err := to.Restore(t.Context(), r); !slices.Contains(codes, fault.Code(err)) {
			t.Errorf("%s gave %v, want %v", what, err, codes)
		}
		if to.pg.Int(t, `SELECT count(*) FROM pg_namespace WHERE nspname = 'tingting'`) > 0 {
			t.Fatalf("%s left something", what)
		}
	}
	changed := func(at int) io.Reader {
		other := slices.Clone(file)
		other[at] ^= 1
		return bytes.NewReader(other)
	}
	const chunk = 64<<10 + 16
	payload := bytes.Index(file, []byte("\n--- ")) + len("\n--- ") + 44 + 16
	if len(file) < payload+2*chunk {
		t.Fatalf("the file has only %d bytes", len(file))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, at := range []int{40, 70, payload - 20, payload, payload + chunk, payload + random.IntN(len(file)-payload), len(file) - 1} {
		refused("a cut file", bytes.NewReader(file[:at]), "backup_damaged")
		refused("a changed file", changed(at), "backup_damaged")
	}
	refused("a longer file", bytes.NewReader(append(slices.Clone(file), 0)), "backup_damaged")
	refused("an empty file", bytes.NewReader(nil), "not_a_backup")
	refused("a dump", strings.NewReader("PGDMP\x01\x10"), "not_a_backup")
	refused("a later format", bytes.NewReader(bytes.Replace(file, []byte("backup 1"), []byte("backup 2"), 1)), "backup_too_new")
	from.pg.Exec(t, `INSERT INTO tingting.migrations (version_id, is_applied) VALUES (999, true)`)
	refused("a later schema", bytes.NewReader(from.file()), "backup_too_new")

	broken := errors.New("the network broke")
	if _, err := to.Restore(t.Context(), io.MultiReader(bytes.NewReader(file[:len(file)-9]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("a download that broke is blamed on the file: %v", err)
	}
	to.Key = seal.NewKey()
	refused("another key", bytes.NewReader(file), "wrong_key")
	to.Key = to.Key.Replacing(from.Key)
	if done := to.restore(file); !done.OldKey || done.Rows["orders"] != 3 {
		t.Errorf("with the old key beside the new: %+v", done)
	}
}

func TestARestoreRefusesADatabaseWithAnyShopData(t *testing.T) {
	from := newShop(t)
	from.sell(1)
	file := from.file()
	for _, data := range []string{
		`INSERT INTO tingting.people (name, name_key, role) VALUES ('Lan', 'lan', 'staff')`,
		`SELECT tingting.enqueue('telegram.send', '{"text": "hello"}')`,
		`CREATE TABLE tingting.its_own AS SELECT 1`,
	} {
		to := shopIn(t, pgtest.New(t), from.Key)
		to.pg.Exec(t, data)
		if _, err := to.Restore(t.Context(), bytes.NewReader(file)); fault.Code(err) != "has_shop_data" {
			t.Errorf("after %s: %v", data, err)
		}
	}
	if _, err := from.Restore(t.Context(), bytes.NewReader(file)); fault.Code(err) != "has_shop_data" || !strings.Contains(err.Error(), "orders 1") {
		t.Errorf("over the shop itself: %v", err)
	}
}

func TestOnlyTheSettingsThatTheShopLacksAreRestored(t *testing.T) {
	from := newShop(t)
	to := shopIn(t, pgtest.Empty(t), from.Key)
	save := func(s *shop, values config.Values) {
		_, _, err := saved.File{Store: s.Store, Key: s.Key}.Update(t.Context(), saved.ByCommand, func(config.Values) (config.Values, error) { return values, nil })
		must(t, err)
	}
	save(from, config.Values{
		"TINGTING_SHOP_NAME": "Tiệm may", "TINGTING_LANGUAGE": "en", "TINGTING_SEPAY_API_TOKEN": "old",
		"TINGTING_API_KEY": "replaced-since", "TINGTING_OLD_API_KEY": "leaked-and-removed",
	})
	save(to, config.Values{"TINGTING_LANGUAGE": "vi", "TINGTING_API_KEY": "the-present-key"})
	to.InEnvironment = func(name string) bool { return name == "TINGTING_SEPAY_API_TOKEN" }
	done := to.restore(from.file())
	now, err := saved.File{Store: to.Store, Key: to.Key}.Read(t.Context())
	want := config.Values{"TINGTING_SHOP_NAME": "Tiệm may", "TINGTING_LANGUAGE": "vi", "TINGTING_API_KEY": "the-present-key"}
	if err != nil || !maps.Equal(now.Values, want) || !slices.Equal(done.Settings, []string{"TINGTING_SHOP_NAME"}) {
		t.Errorf("the settings are %v, %v; it says that it added %v", now.Values, err, done.Settings)
	}
}

func TestABackupOfAnOlderSchemaIsMigrated(t *testing.T) {
	t.Parallel()
	from := shopIn(t, pgtest.Empty(t), seal.NewKey())
	kept := errors.New("the schema stays as it was")
	must(t, from.DB.Tx(t.Context(), func(tx pgx.Tx) error {
		err := migrations.Rebuild(t.Context(), tx, 6, func() error { return kept })
		if errors.Is(err, kept) {
			return nil
		}
		return err
	}))
	from.pg.Exec(t, `
		INSERT INTO tingting.orders (code, generated, reference, amount, deposit, first_amount, first_deposit, paid) VALUES ('DH1', false, 'a', 900, 0, 900, 0, 900);
		INSERT INTO tingting.transactions (amount, booked_at, booked_until, order_id, status, direction, gateway, memo, folded)
		VALUES (900, now(), now(), 1, 'matched', 'in', 'sepay', 'DH1', 'DH1')`)
	made, err := from.Now(t.Context())
	must(t, err)
	file, err := from.Open(t.Context(), made)
	must(t, err)
	defer file.Close()

	to := shopIn(t, pgtest.New(t), from.Key)
	want := shape(t, to.pg)
	_, err = to.Restore(t.Context(), file)
	must(t, err)
	if !slices.Equal(shape(t, to.pg), want) || to.pg.Int(t, `SELECT sum(amount) FROM tingting.allocations`) != 900 {
		t.Error("the schema is not today's, or the payment has no allocation")
	}
	if to.sell(1); to.pg.Int(t, `SELECT count(*) FROM tingting.restores WHERE held`) != 1 {
		t.Error("the restore went unnoticed")
	}
}

// during calls act once the snapshot has been taken, and before the first table is read.
type during struct {
	bytes.Buffer
	act func()
}

func (d *during) Write(p []byte) (int, error) {
	if d.Len() == 0 {
		d.act()
	}
	return d.Buffer.Write(p)
}

func (d *during) WriteString(s string) (int, error) { return d.Write([]byte(s)) }

func TestABackupIsOneSnapshotAndHoldsNobodyUp(t *testing.T) {
	from := newShop(t)
	from.sell(3)
	file := &during{act: func() { from.sell(2) }}
	_, err := from.Write(t.Context(), file)
	must(t, err)
	if done := shopIn(t, pgtest.Empty(t), from.Key).restore(file.Bytes()); done.Rows["orders"] != 3 || done.Rows["snapshots"] != 3 {
		t.Errorf("restored %v", done.Rows)
	}
}
