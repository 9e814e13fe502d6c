package lambda_test

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/smithy-go/encoding/cbor"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/infra/tingting/doctor"
)

type alarm struct{ name, topic, missingData, state string }

// cloudWatch answers DescribeAlarms, since moto does not speak the SDK's CBOR.
func (a *account) cloudWatch(w http.ResponseWriter, c call) {
	if !a.allows(w, c, "cloudwatch:"+path.Base(c.URL.Path), "*") {
		return
	}
	query, err := cbor.Decode(c.body)
	if err != nil {
		a.t.Error(err)
		return
	}
	var found cbor.List
	for _, alarm := range a.alarms {
		if query.(cbor.Map)["ActionPrefix"] == cbor.String(alarm.topic) {
			found = append(found, cbor.Map{
				"AlarmName": cbor.String(alarm.name), "AlarmDescription": cbor.String("What to do about " + alarm.name),
				"StateValue": cbor.String(alarm.state), "TreatMissingData": cbor.String(alarm.missingData), "ActionsEnabled": cbor.Bool(true),
				"AlarmConfigurationUpdatedTimestamp": &cbor.Tag{ID: 1, Value: cbor.Float64(time.Now().Unix())},
			})
		}
	}
	w.Header().Set("Smithy-Protocol", "rpc-v2-cbor")
	_, _ = w.Write(cbor.Encode(cbor.Map{"MetricAlarms": found})) // the caller notices
}

func TestDoctorFindsWhatKeepsAnAlarmFromAPersonAndDeployRepairsIt(t *testing.T) {
	d := newDesk(t)
	const email = "owner@example.com"
	check := func(healthy bool, phrases ...string) {
		t.Helper()
		var out strings.Builder
		report := &doctor.Report{Out: &out}
		report.Stack(t.Context(), d.admin, email)
		for _, phrase := range phrases {
			if !strings.Contains(out.String(), phrase) || (report.Err() == nil) != healthy {
				t.Errorf("want %q, and healthy to be %v:\n%s", phrase, healthy, &out)
			}
		}
	}
	d.aws.with(func() {
		d.aws.alarms = []alarm{
			{"shop-RefreshErrors", d.admin.Topic, "notBreaching", "OK"},
			{"shop-RefreshStopped", d.admin.Topic, "breaching", "ALARM"},
			{"shop-2-AlertErrors", arn("sns", "OfAnotherShop"), "notBreaching", "ALARM"},
		}
	})
	check(false, "has no subscription", "concurrency is 10", "Service Quotas")

	d.PG.Exec(t, `INSERT INTO tingting.task_lanes (kind, closed_until, failures) VALUES ('webhook.send', now() + interval '1 day', 1)`)
	d.tingting(0, "deploy", "concurrency is 10")
	if held := d.PG.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE closed_until > now()`); held > 0 {
		t.Error("a destination whose setting may have been corrected is still paused")
	}
	state, err := d.admin.Subscription(t.Context(), email)
	if woken := d.takeWakes(); err != nil || state == awsadmin.Absent || !slices.Equal(woken, []string{"alert", "drain-queue", "refresh"}) {
		t.Errorf("the subscription is %v, %v; woken: %v", state, err, woken)
	}
	check(true, "reach "+email, "shop-RefreshStopped is new", "1 of 2 are quiet")

	d.aws.with(func() { d.aws.unconfirmed, d.aws.alarms[0].state = true, "ALARM" })
	check(false, "has not confirmed", "What to do about shop-RefreshErrors")
}
