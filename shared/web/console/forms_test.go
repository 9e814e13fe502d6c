package console_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

var (
	formTag   = regexp.MustCompile(`(?s)<form([^>]*)>(.*?)</form>`)
	inputTag  = regexp.MustCompile(`(?s)<input([^>]*)>`)
	buttonTag = regexp.MustCompile(`(?s)<button([^>]*)>.*?</button>`)
	linkTag   = regexp.MustCompile(`(?s)<a [^>]*>.*?</a>`)
)

func attribute(tag, name string) string {
	_, rest, _ := strings.Cut(strings.ReplaceAll(tag, "\n", " "), " "+name+`="`)
	value, _, _ := strings.Cut(rest, `"`)
	return html.UnescapeString(value)
}

// press sends a form of page p as a browser would, by the first button whose markup holds this text.
// Typed are names and values in turn; the nth value of a name goes into its nth field.
func (b *browser) press(p page, button string, typed ...string) page {
	b.t.Helper()
	for _, form := range formTag.FindAllStringSubmatch(p.body, -1) {
		for _, tag := range buttonTag.FindAllStringSubmatch(form[2], -1) {
			if !strings.Contains(tag[0], button) {
				continue
			}
			values := filled(form[2], typed)
			if name := attribute(tag[1], "name"); name != "" {
				values.Add(name, attribute(tag[1], "value"))
			}
			action := cmp.Or(attribute(tag[1], "formaction"), attribute(form[1], "action"))
			if attribute(form[1], "method") != "post" {
				action, _, _ = strings.Cut(action, "#")
				return b.get(action + "?" + values.Encode())
			}
			return b.send(http.MethodPost, action, values)
		}
	}
	b.t.Fatalf("the page (HTTP %d) has no button with %q:\n%s", p.status, button, p.body)
	return page{}
}

func filled(form string, typed []string) url.Values {
	values, used := url.Values{}, map[string]int{}
	for _, input := range inputTag.FindAllStringSubmatch(form, -1) {
		if name := attribute(input[1], "name"); name != "" && attribute(input[1], "type") != "checkbox" {
			values.Add(name, attribute(input[1], "value"))
		}
	}
	for i := 0; i < len(typed); i += 2 {
		if name := typed[i]; used[name] < len(values[name]) {
			values[name][used[name]] = typed[i+1]
		} else {
			values.Add(name, typed[i+1])
		}
		used[typed[i]]++
	}
	return values
}

// do is press for an act that succeeds. It returns the page that confirms it.
func (b *browser) do(p page, button string, typed ...string) page {
	b.t.Helper()
	return b.then(b.press(p, button, typed...))
}

// pressAtOnce sends one form several times at once, and each must succeed.
func (b *browser) pressAtOnce(p page, button string, typed ...string) {
	var sending sync.WaitGroup
	for range 5 {
		sending.Go(func() {
			if answer := b.press(p, button, typed...); answer.status != http.StatusSeeOther {
				b.t.Errorf("a tap got HTTP %d:\n%s", answer.status, answer.body)
			}
		})
	}
	sending.Wait()
}

// follow opens the first link whose markup holds this text.
func (b *browser) follow(p page, link string) page {
	b.t.Helper()
	for _, tag := range linkTag.FindAllString(p.body, -1) {
		if strings.Contains(tag, link) {
			address, _, _ := strings.Cut(attribute(tag, "href"), "#")
			return b.get(address).is(http.StatusOK)
		}
	}
	b.t.Fatalf("the page has no link with %q:\n%s", link, p.body)
	return page{}
}

// inTurn checks that the page shows these texts, one after another.
func (p page) inTurn(texts ...string) page {
	p.t.Helper()
	rest := html.UnescapeString(p.body)
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			p.t.Fatalf("the page does not show %q in its turn:\n%s", text, p.body)
		}
	}
	return p
}

// bill makes an order, and returns its code and the path of its page.
func (s shop) bill(title string, amount int64) (code, path string) {
	s.t.Helper()
	code = s.NewOrder(s.t, fmt.Sprintf(`{"reference":%q,"title":%q,"amount":%d}`, rand.Text(), title, amount)).Code
	return code, "/console/orders/" + code
}

// receive has the bank report money, and returns the path of its page once it has been decided on.
func (s shop) receive(payment standin.Payment) string {
	s.t.Helper()
	const newest = `SELECT coalesce(max(id), 0) FROM tingting.transactions`
	payment.ID = 1 + s.PG.Int(s.t, newest)
	if payment.At.IsZero() {
		// Each is later than the last, and today's even just after midnight.
		start := slices.MaxFunc([]time.Time{time.Now().Add(-1000 * time.Second), bank.StartOfDay(time.Now())}, time.Time.Compare)
		payment.At = start.Add(time.Duration(payment.ID) * time.Second)
	}
	s.Pay(s.t, payment)
	s.Settle(s.t)
	return fmt.Sprint("/console/transactions/", s.PG.Int(s.t, newest))
}

func (s shop) transfer(amount int64, memo string) string {
	s.t.Helper()
	return s.receive(standin.Payment{Amount: amount, Memo: memo})
}

func (s shop) wantPaid(code string, paid int64) {
	s.t.Helper()
	if order := s.Order(s.t, code); order.Paid != paid {
		s.t.Fatalf("order %s has been paid %d, want %d", code, order.Paid, paid)
	}
}
