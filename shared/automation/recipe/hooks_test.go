package recipe_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/automation/neworder"
	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
)

// orderOf returns what a recipe's rule makes of a call: the order's fields, or why there is none.
func orderOf(t *testing.T, r recipe.Recipe, answers map[string]string, data string) (rule.Value, error) {
	t.Helper()
	answers[recipe.HookAnswer] = "a"
	made, err := r.Cook(i18n.English, "a", answers)
	if err != nil {
		t.Fatal(err)
	}
	program, err := ruletest.Language.Compile(made)
	if err != nil {
		t.Fatal(err)
	}
	seen := rule.Data{Event: rule.Event{ID: "evt_1", Type: "custom.a", Timestamp: time.Now(), Data: rule.DecodeData([]byte(data))}}
	if skip, err := program.Test(seen); err != nil {
		return rule.Value{}, err
	} else if skip != nil {
		return rule.Value{}, skip
	}
	step := program.Fill(0, seen)
	return step.Fields, step.Err
}

func TestAPlatformsOrderIsTakenOnlyWhileItAwaitsATransfer(t *testing.T) {
	t.Parallel()
	const (
		haravan = `{"id":1138637099,"name":"#100020","total_price":13200000.0000,"financial_status":"pending","gateway":"Chuyển khoản qua ngân hàng",
			"email":"lan@example.com","billing_address":{"name":" Lan","phone":null},"shipping_address":{"name":"Mai","phone":"0901234567"}}`
		sapo = `{"id":450789469,"name":"#1001","total_price":"409000.00","financial_status":"pending","gateway":null,"payment_gateway_names":["CHUYỂN KHOẢN"],"email":null}`
	)
	for _, c := range []struct {
		recipe     int
		call, want string
	}{
		{1, haravan, `{"amount":13200000,"title":"Haravan #100020","customer":{"name":" Lan","phone":"0901234567","email":"lan@example.com"},"reference":"a #100020"}`},
		{1, strings.Replace(haravan, "lan@example.com", "guest@haravan.com", 1), `"email":""`},
		{1, strings.Replace(haravan, "Chuyển khoản qua ngân hàng", "Thanh toán khi giao hàng (COD)", 1), "is false"},
		{1, strings.Replace(haravan, "Chuyển khoản", "Chuyen  khoan", 1), `"amount":13200000`},
		{1, strings.Replace(haravan, "Chuyển khoản", `Chuye\u0302\u0309n-khoa\u0309n`, 1), `"amount":13200000`},
		{2, strings.Replace(sapo, "409000.00", "5000.000", 1), `"amount":5000,`},
		{1, strings.Replace(haravan, "pending", "paid", 1), "is false"},
		{1, `{"financial_status":"pending"}`, "is false"},
		{2, sapo, `{"amount":409000,"title":"Sapo #1001","customer":{"name":"","phone":"","email":""},"reference":"a #1001"}`},
		{2, strings.Replace(sapo, `"email"`, `"billing_address":{"phone":""},"phone":"+84901234567","email"`, 1), `"phone":"0901234567"`},
		{2, strings.Replace(sapo, `"gateway":null`, `"gateway":"COD"`, 1), "is false"},
		{2, `{"financial_status":"pending"}`, "is false"},
	} {
		order, err := orderOf(t, recipe.ForHooks()[c.recipe], map[string]string{"method": "Chuyển khoản"}, c.call)
		if got := fmt.Sprint(order, err); !strings.Contains(got, c.want) {
			t.Errorf("%s\ngives %s, want %s", c.call, got, c.want)
		}
	}
}

func TestTheUsualQuestionsAreSuggested(t *testing.T) {
	t.Parallel()
	data, _ := hook.Parse("", []byte(`{"Bảng giá":"","Tên phòng":"Sen","Họ và tên":"Lan","Liên hệ":["0901234567"],"Email":"","Tổng tiền (đ)":"1tr5"}`), "")
	got := recipe.Suggest(recipe.Picks(data))
	if want := map[string]string{"pick_name": `["Họ và tên"]`, "pick_phone": `["Liên hệ"][0]`, "pick_email": `["Email"]`, "pick_amount": `["Tổng tiền (đ)"]`}; !maps.Equal(got, want) {
		t.Errorf("suggested: %v", got)
	}
}

func FuzzAnyFieldCanBePickedAndFailsItsRunWhenItIsMissing(f *testing.F) {
	for _, name := range []string{"Họ và tên", `a"] }} {{ event["`, "a\\", "\n\u00a0\u200b😀\x7f", "", "fields[name][value]", "let", "\U000e0001"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		body, _ := json.Marshal(map[string]any{name: []any{map[string]string{name: "Lan"}}})
		data, err := hook.Parse("", body, "")
		if err != nil || len(name) > 100 {
			t.Skip()
		}
		answers := map[string]string{"pick_name": recipe.Picks(data)[0].Path, "price": "1tr"}
		for call, want := range map[string]string{string(data.JSON()): "Lan", `{}`: neworder.Missing} {
			if order, err := orderOf(t, recipe.ForHooks()[0], answers, call); (err != nil) != (want == neworder.Missing) || order.Get("customer").Get("name").String() != want {
				t.Errorf("%s gives %s, %v", call, order, err)
			}
		}
	})
}
