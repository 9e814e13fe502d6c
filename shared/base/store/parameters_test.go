package store_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
)

type (
	colour string
	rank   int
	label  struct {
		Text string `json:"text"`
	}
)

func (rank) String() string { return "not a number" }

func TestEachKindOfParameterArrivesAsItWasGiven(t *testing.T) {
	t.Parallel()
	pg := pgtest.Empty(t)
	dawn := time.Date(2027, 1, 2, 6, 0, 0, 123456789, time.FixedZone("", 7*60*60))
	red := colour("red")
	for _, c := range []struct {
		value    any
		as, want string
	}{
		{red, "text", "red"},
		{&red, "text", "red"},
		{rank(3), "int", "3"},
		{[]colour{"red", `a,"b\`}, "text[]", `{red,"a,\"b\\"}`},
		{[]colour{}, "text[]", `{}`},
		{[]rank{1, 2}, "int[]", "{1,2}"},
		{[]*int64{nil, new(int64)}, "bigint[]", "{NULL,0}"},
		{90 * time.Minute, "interval", "01:30:00"},
		{[]time.Duration{time.Second, 25 * time.Hour}, "interval[]", "{00:00:01,25:00:00}"},
		{json.RawMessage(`{"a":"\\"}`), "jsonb", `{"a": "\\"}`},
		{[]json.RawMessage{json.RawMessage(`{"a":1}`)}, "jsonb[]", `{"{\"a\": 1}"}`},
		{[]byte{0, '\\', 255}, "bytea", `\x005cff`},
		{[][]byte{{1}, nil}, "bytea[]", `{"\\x01",NULL}`},
		{label{"đ"}, "jsonb", `{"text": "đ"}`},
		{&label{"đ"}, "jsonb", `{"text": "đ"}`},
		{[]label{{"a"}}, "jsonb", `[{"text": "a"}]`},
		{map[string]string{"a": "b"}, "jsonb", `{"a": "b"}`},
		{dawn, "date", "2027-01-02"},
		{&dawn, "date", "2027-01-02"},
		{[]time.Time{dawn}, "date[]", "{2027-01-02}"},
		{dawn, "timestamptz AT TIME ZONE 'UTC'", "2027-01-01 23:00:00.123456"},
		{time.Time{}, "timestamptz AT TIME ZONE 'UTC'", "0001-01-01 00:00:00"},
	} {
		var got string
		if err := pg.DB.QueryRow(t.Context(), "SELECT ($1::"+c.as+")::text", c.value).Scan(&got); err != nil || got != c.want {
			t.Errorf("%T as %s: got %q, %v; want %q", c.value, c.as, got, err, c.want)
		}
	}
}
