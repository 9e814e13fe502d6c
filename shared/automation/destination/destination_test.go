package destination_test

import (
	"encoding/json"
	"testing"

	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/shared/automation/destination"
	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/config"
)

func TestTasksOfADestinationThatIsOffFailNamingItsSetting(t *testing.T) {
	t.Parallel()
	l := lanetest.New(t, &config.Settings{}, destination.Handlers)
	l.Add(t, telegram.Notice("hi"), telegram.To("-5", "hi"), endpoint.Forward("a", json.RawMessage(`{}`)), endpoint.Call("crm", "", "", nil))
	l.Drain(t)
	l.Expect(t, `status = 'failed' AND errors::text LIKE '%TINGTING_TELEGRAM_BOT_TOKEN%'`, 2)
	l.Expect(t, `status = 'failed' AND errors::text LIKE '%TINGTING_FORWARD_URL%'`, 1)
	l.Expect(t, `status = 'failed' AND errors::text LIKE '%TINGTING_ENDPOINT_%'`, 1)
}
