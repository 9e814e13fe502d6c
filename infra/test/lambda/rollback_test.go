package lambda_test

import (
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/cfn"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// update is CloudFormation's update of the stack, as far as the migration. A
// changed environment gives a function a new process.
func (s *stack) update(secret cloud.Secret) cfn.Response {
	s.use(secret)
	s.functions["migrate"] = startEmulator(s.t, s.template.functions()["migrate"], s.awsURL)
	answer := s.customResource("Schema", cfn.RequestUpdate, s.schemaID)
	s.schemaID = answer.PhysicalResourceID
	return answer
}

func TestADeploymentThatFailsLeavesTheOldShopBookingOrSpooling(t *testing.T) {
	d := newDesk(t)
	d.tingting(0, "deploy")
	live, before := secretIn(d.samCalls()[0]), d.current()
	d.use(live)
	d.startFunctions()
	var paid int64
	// A cold start is when the old code would meet new settings.
	payCold := func() {
		d.functions["webhook"] = startEmulator(t, d.template.functions()["webhook"], d.awsURL)
		paid++
		d.Pay(t, standin.Payment{ID: paid, Amount: paid * 1000})
	}
	rollBack := func(failed cfn.Response, cause string) {
		t.Helper()
		if failed.Status != cfn.StatusFailed || !strings.Contains(failed.Reason, cause) {
			t.Fatalf("the update: %+v, want %s", failed, cause)
		}
		if answer := d.update(live); answer.Status != cfn.StatusSuccess {
			t.Fatalf("the rollback failed too, and the stack is stuck: %+v", answer)
		}
		payCold()
	}
	wantBooked := func() {
		t.Helper()
		if booked := d.PG.Int(t, `SELECT count(*) FROM tingting.transactions`); booked != paid {
			t.Fatalf("%d of %d payments are booked", booked, paid)
		}
	}

	// A bad setting, from a pipeline that checked nothing.
	bad, err := d.admin.AddVersion(t.Context(), live.ARN, d.stored(config.Values{"TINGTING_BANK": "Nowhere Bank", "TINGTING_SEPAY_API_KEY": "not-the-gateway's"}))
	must(t, err)
	rollBack(d.update(bad), "TINGTING_BANK")
	wantBooked()

	// A migration that fails: it finds its tables already there.
	d.dotenv["TINGTING_SEPAY_API_KEY"], d.dotenv["TINGTING_SHOP_NAME"] = "not-the-gateway's", "Unknown to the first release"
	d.sam.with(func() { d.sam.failure = "already exists" })
	d.tingting(1, "deploy", "keeps its old code and settings")
	next := secretIn(d.samCalls()[1])
	d.PG.Exec(t, `UPDATE tingting.migrations SET version_id = -version_id WHERE version_id > 1`)
	rollBack(d.update(next), "already exists")
	d.PG.Exec(t, `UPDATE tingting.migrations SET version_id = -version_id WHERE version_id < 0`)
	wantBooked()

	// A database that is away for both the update and the rollback.
	d.line.Cut(math.MaxInt)
	rollBack(d.update(next), "connect")
	d.line.Admit()
	must(t, d.run("drain-queue", "{}"))
	wantBooked()

	// A rollback after the migration has succeeded.
	if migrated, back := d.update(next), d.update(live); migrated.Status != cfn.StatusSuccess || back.Status != cfn.StatusSuccess {
		t.Fatalf("%+v, then %+v", migrated, back)
	}
	payCold()
	wantBooked()
	if !maps.Equal(d.current(), before) {
		t.Error("the secret's current version changed, which the first release's functions would have read")
	}
}
