package store

import (
	"database/sql/driver"
	"encoding/json"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// addParameterTypes says how to send the values that pgx can send only when it
// has asked the server for a parameter's type, which costs a round trip.
func addParameterTypes(types *pgtype.Map) {
	types.TryWrapEncodePlanFuncs = append([]pgtype.TryWrapEncodePlanFunc{tryConversion}, types.TryWrapEncodePlanFuncs...)
	types.RegisterType(&pgtype.Type{
		Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: zonedCodec{&pgtype.TimestamptzCodec{ScanLocation: time.Local}},
	})
}

// tryConversion sends a slice of a named string or integer type as an array, and
// a struct, a map or a slice of them as JSON.
func tryConversion(value any) (plan pgtype.WrappedEncodePlanNextSetter, next any, ok bool) {
	t := reflect.TypeOf(value)
	switch {
	case t == nil:
		return nil, nil, false
	case isDocument(t), t.Kind() == reflect.Slice && isDocument(t.Elem()):
		return &conversion{convert: asJSON}, "", true
	case t.Kind() != reflect.Slice || t.Elem().PkgPath() == "" || t.Elem() == reflect.TypeFor[time.Duration]():
		return nil, nil, false
	case t.Elem().Kind() == reflect.String:
		return &conversion{convert: each(reflect.Value.String)}, []string{}, true
	case reflect.Zero(t.Elem()).CanInt():
		return &conversion{convert: each(reflect.Value.Int)}, []int64{}, true
	}
	return nil, nil, false
}

func isDocument(t reflect.Type) bool {
	known := t == reflect.TypeFor[time.Time]() || t.PkgPath() == reflect.TypeFor[pgtype.Map]().PkgPath() ||
		t.Implements(reflect.TypeFor[driver.Valuer]())
	return !known && (t.Kind() == reflect.Struct || t.Kind() == reflect.Map)
}

func asJSON(value any) (any, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

func each[T any](read func(reflect.Value) T) func(any) (any, error) {
	return func(value any) (any, error) {
		slice := reflect.ValueOf(value)
		plain := make([]T, slice.Len())
		for i := range plain {
			plain[i] = read(slice.Index(i))
		}
		return plain, nil
	}
}

type conversion struct {
	convert func(any) (any, error)
	next    pgtype.EncodePlan
}

func (c *conversion) SetNext(next pgtype.EncodePlan) { c.next = next }

func (c *conversion) Encode(value any, buf []byte) ([]byte, error) {
	converted, err := c.convert(value)
	if err != nil {
		return nil, err
	}
	return c.next.Encode(converted, buf)
}

// zonedCodec writes a time in its own zone. pgx writes it in UTC, and a date
// parameter would then turn 06:00 in Vietnam into the day before.
type zonedCodec struct{ *pgtype.TimestamptzCodec }

func (c zonedCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	plan := c.TimestamptzCodec.PlanEncode(m, oid, format, value)
	if plan == nil || format != pgtype.TextFormatCode {
		return plan
	}
	return zonedPlan{plan}
}

type zonedPlan struct{ inUTC pgtype.EncodePlan }

func (p zonedPlan) Encode(value any, buf []byte) ([]byte, error) {
	at, err := value.(pgtype.TimestamptzValuer).TimestamptzValue()
	_, offset := at.Time.Zone()
	ordinary := at.Time.Year() > 1 && at.Time.Year() < 9999 && max(offset, -offset) < 15*60*60
	if err != nil || !at.Valid || at.InfinityModifier != pgtype.Finite || !ordinary {
		return p.inUTC.Encode(value, buf)
	}
	return at.Time.AppendFormat(buf, "2006-01-02 15:04:05.999999-07:00:00"), nil
}
