package lambda_test

import (
	"bytes"
	"errors"
	"html"
	"image/png"
	"io"
	"math"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/cfn"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/token"
)

// The steps share one stack, so that the last can hold the roles to all that was called.
func TestTheStackOnLambda(t *testing.T) {
	t.Parallel()
	s := newStack(t, pgtest.Empty(t)).start()
	for _, step := range []struct {
		name string
		run  func(*stack, *testing.T)
	}{
		{"each gateway's money is booked once and announced", (*stack).money},
		{"a waking database and a failed wake fail no webhook", (*stack).hardTimes},
		{"without the database, payments are spooled and the team is told", (*stack).spooling},
		{"the console keeps its login, and its images whole", (*stack).console},
		{"it saves a setting, and tells of it", (*stack).saving},
		{"a retry arms one schedule", (*stack).retry},
		{"the token is rotated once", (*stack).rotation},
		{"a rotated pair outlives the database in escrow", (*stack).escrowedRotation},
		{"so does a pair from consent", (*stack).escrowedConsent},
		{"a lost chain is e-mailed", (*stack).lostChain},
		{"so is the end of the account's Free plan", (*stack).freePlanEnding},
		{"the upgrade takes over a pair from Secrets Manager", (*stack).takeover},
		{"a backup has an invocation of its own, and the owner downloads it from the bucket", (*stack).backingUp},
		{"a restore is followed by a refresh and an alert", (*stack).afterARestore},
		{"deleting the stack leaves the books", (*stack).deletion},
		{"the roles allow what is called and nothing else", (*stack).leastPrivilege},
		{"no secret is logged", (*stack).cleanLogs},
	} {
		if !t.Run(step.name, func(t *testing.T) { s.t = t; step.run(s, t) }) {
			break
		}
	}
}

func (s *stack) money(t *testing.T) {
	order := s.NewOrder(t, `{"reference":"áo dài","amount":400000}`)
	if !strings.HasPrefix(order.PayURL, s.URL+"/pay/") {
		t.Errorf("the pay link is %s", order.PayURL)
	}
	payment := func(id int64) standin.Payment {
		return standin.Payment{ID: id, Amount: 97_500 + id*1000, Memo: order.Code + " tiền áo, cảm ơn"}
	}
	for _, call := range []struct {
		gateway string
		standin.Webhook
	}{
		{"sepay", s.SePay.Webhook(payment(1))},
		{"sepay", s.SePay.MultipartWebhook(payment(2))}, // comes in base64
		{"casso", s.Casso.WebhookV2(payment(3))},        // its signature has a comma
		{"payos", s.PayOS.Webhook(7, payment(4))},
	} {
		for range 3 {
			if answer, err := call.Deliver(t.Context(), s.URL+"/webhooks/"+call.gateway); err != nil || !answer.Accepted() {
				t.Fatalf("%s: %+v, %v", call.gateway, answer, err)
			}
		}
	}
	s.runWakes()
	if order = s.Order(t, order.Code); order.Status != ledger.OrderPaid || len(order.Transactions) != 4 {
		t.Errorf("the order is %+v", order)
	}
	if notices, events := strings.Count(s.Telegram.Transcript(), order.Code), len(s.Shop.Events("order.paid")); notices != 4 || events != 1 {
		t.Errorf("%d notices and %d order.paid events", notices, events)
	}
	if armed := s.aws.armed(); len(armed) > 0 {
		t.Errorf("an empty queue armed %v", armed)
	}
}

// fallAsleep ends the kept connections as Neon does, after long enough for them to be checked before use.
func (s *stack) fallAsleep() {
	s.line.Cut(2)
	time.Sleep(1100 * time.Millisecond)
}

func (s *stack) hardTimes(t *testing.T) {
	s.aws.with(func() { s.aws.lambdaDown = true })
	s.fallAsleep()
	s.Pay(t, standin.Payment{ID: 10, Amount: 123_000, Memo: "while it wakes"})
	s.aws.with(func() { s.aws.lambdaDown = false })
	if woken, spooled := s.runWakes(), s.inBucket("spool/"); len(woken)+len(spooled) > 0 {
		t.Fatalf("%v was woken, and %v spooled", woken, spooled)
	}
	s.fallAsleep()
	must(t, s.hourly("drain-queue"))
	if !strings.Contains(s.Telegram.Transcript(), "while it wakes") {
		t.Error("the sweep did not announce the payment")
	}
}

func (s *stack) spooling(t *testing.T) {
	s.line.Cut(math.MaxInt)
	s.Pay(t, standin.Payment{ID: 11, Amount: 11_000, Memo: "while it is away"})
	if woken := s.takeWakes(); !slices.Equal(woken, []string{"drain-queue"}) || s.run("drain-queue", "{}") == nil {
		t.Fatalf("woken: %v; or the drain did not fail, so no alarm would ring", woken)
	}
	s.aws.with(func() {
		const told = "Payments waiting to be booked: 1"
		if len(s.aws.mail) != 1 || !strings.Contains(s.aws.mail[0], told) || !strings.Contains(s.Telegram.Transcript(), told) {
			t.Errorf("e-mail: %s\nTelegram: %s", s.aws.mail, s.Telegram.Transcript())
		}
	})
	s.line.Admit()
	must(t, s.fire())
	if left := s.waiting(); len(left) > 0 || len(s.aws.armed()) > 0 || !strings.Contains(s.Telegram.Transcript(), "while it is away") {
		t.Errorf("left: %v; armed: %v; Telegram: %s", left, s.aws.armed(), s.Telegram.Transcript())
	}
}

// submit logs in to the console, sends a page's hidden fields and form to action, and returns the page that follows.
func (s *stack) submit(t *testing.T, page, action string, form url.Values) string {
	jar, err := cookiejar.New(nil)
	must(t, err)
	send := func(path string, form url.Values) string {
		response, err := (&http.Client{Jar: jar}).PostForm(s.URL+path, form)
		must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(t, err)
		return string(text)
	}
	shown := send("/console/login", url.Values{"password": {s.Settings["TINGTING_ADMIN_PASSWORD"]}, "next": {page}})
	for _, field := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(shown, -1) {
		form.Set(field[1], html.UnescapeString(field[2]))
	}
	return send(action, form)
}

func (s *stack) retryInConsole(t *testing.T) {
	s.submit(t, "/console/zalo", "/console/zalo/"+oaID+"/retry", url.Values{})
}

func (s *stack) console(t *testing.T) {
	page := s.submit(t, "/console/orders/new", "/console/orders/new", url.Values{"amount": {"250k"}, "reference": {"Chị Lan"}})
	qr := regexp.MustCompile(`(?s)Chị Lan.*class="qr"[^>]* src="([^"]+)"`).FindStringSubmatch(page)
	if qr == nil {
		t.Fatalf("the order's page has no QR: %s", page)
	}
	if _, err := png.Decode(bytes.NewReader(s.CallWith(t, "", http.MethodGet, qr[1], "").Body)); err != nil {
		t.Errorf("the QR image: %v", err)
	}
}

func (s *stack) retry(t *testing.T) {
	s.Shop.FailNext(standin.Mishap{Status: http.StatusServiceUnavailable, RetryAfter: 150})
	rig.Decode[struct{}](t, s.Call(t, http.MethodPost, "/v1/tasks", `{"kind":"webhook.send","payload":{"type":"stock.low","data":1}}`), http.StatusCreated)
	s.Call(t, http.MethodPost, "/v1/wake", "") // a second drainer agrees with the first
	s.runWakes()
	if armed := s.aws.armed(); len(armed) != 1 || len(s.Shop.Events("stock.low")) != 0 {
		t.Fatalf("armed: %v", armed)
	}
	must(t, s.fire())
	if armed := s.aws.armed(); len(armed) != 0 || len(s.Shop.Events("stock.low")) != 1 {
		t.Errorf("after the schedule: %v, and %d events", armed, len(s.Shop.Events("stock.low")))
	}
}

func (s *stack) wantLiveToken(t *testing.T) {
	t.Helper()
	reply := s.CallWith(t, s.Settings["TINGTING_ZALO_READ_KEY"], http.MethodGet, "/v1/zalo/"+oaID+"/token", "")
	if rig.Decode[token.Access](t, reply, http.StatusOK).Token != s.Zalo.Live(oaID).Access || s.Zalo.Counts().Reuses != 0 {
		t.Fatalf("readers do not get the live token; Zalo saw %+v", s.Zalo.Counts())
	}
}

func (s *stack) rotation(t *testing.T) {
	before := s.Zalo.Counts().Rotations
	s.passTo(s.aws.now().Add(6 * time.Hour))
	must(t, s.hourly("refresh"))
	must(t, s.hourly("refresh")) // Scheduler delivers at least once
	if n := s.Zalo.Counts().Rotations - before; n != 1 {
		t.Errorf("%d rotations", n)
	}
	s.wantLiveToken(t)
}

// park loses the database just as Zalo gives get its pair.
func (s *stack) park(t *testing.T, get func()) {
	s.Zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if r.URL.Path == standin.ZaloTokenPath {
			s.line.Cut(math.MaxInt)
		}
		zalo.ServeHTTP(w, r)
	})
	get()
	s.Zalo.Intercept(nil)
	if parked, woken := s.inBucket("escrow/"), s.takeWakes(); len(parked) != 1 || !slices.Contains(woken, "refresh") {
		t.Fatalf("in escrow: %v; woken: %v", parked, woken)
	}
	s.line.Admit()
	time.Sleep(1100 * time.Millisecond) // so that every function checks the connections that were cut
}

func (s *stack) wantTakenUp(t *testing.T) {
	t.Helper()
	s.wantLiveToken(t)
	if left := s.inBucket("escrow/"); len(left) > 0 {
		t.Errorf("left in escrow: %v", left)
	}
	s.runWakes()
}

func (s *stack) escrowedRotation(t *testing.T) {
	s.passTo(s.aws.now().Add(6 * time.Hour))
	s.park(t, func() {
		if err := s.hourly("refresh"); err == nil || !strings.Contains(err.Error(), "safe in escrow") {
			t.Errorf("the refresh said: %v", err)
		}
	})
	if armed := s.aws.armed(); len(armed) != 1 || armed[0].function != "refresh" || armed[0].at.Sub(s.aws.now()) > 4*time.Minute {
		t.Fatalf("armed: %v", armed)
	}
	// Without moving the clock, which cannot reach the times in a sealed pair.
	s.aws.with(func() { s.aws.schedules = nil })
	must(t, s.run("refresh", "{}"))
	s.wantTakenUp(t)
}

func (s *stack) consent(t *testing.T) (status int) {
	s.Settings["TINGTING_PUBLIC_URL"] = s.URL
	defer delete(s.Settings, "TINGTING_PUBLIC_URL")
	link, err := s.App(t, app.Host{}).Tokens.ConsentLink()
	must(t, err)
	return s.CallWith(t, "", http.MethodGet, strings.TrimPrefix(s.Zalo.Consent(link, oaID), s.URL), "").Status
}

func (s *stack) escrowedConsent(t *testing.T) {
	s.park(t, func() { s.consent(t) })
	s.retryInConsole(t)
	s.wantTakenUp(t)
}

func (s *stack) lostChain(t *testing.T) {
	s.Zalo.Mint(oaID)
	if s.hourly("refresh") == nil {
		t.Error("the run that found the loss did not fail, so no alarm would ring")
	}
	if woken := s.runWakes(); !slices.Contains(woken, "alert") {
		t.Errorf("woken: %v", woken)
	}
	s.aws.with(func() {
		if mail := strings.Join(s.aws.mail, "\n"); !strings.Contains(mail, oaID) || !strings.Contains(s.Telegram.Transcript(), oaID) {
			t.Errorf("e-mail: %s\nTelegram: %s", mail, s.Telegram.Transcript())
		}
	})
	s.retryInConsole(t)
	if woken := s.runWakes(); !slices.Contains(woken, "alert") {
		t.Errorf("a retry that failed woke %v", woken)
	}
	if status := s.consent(t); status != http.StatusOK {
		t.Errorf("reconnecting: HTTP %d", status)
	}
}

func (s *stack) takeover(t *testing.T) {
	s.park(t, func() { s.consent(t) })
	escrow := token.EscrowIn(s.admin.Store())
	pairs, err := escrow.List(t.Context())
	must(t, err)
	for name, sealed := range pairs { // to where the first release kept it
		_, err := s.secrets().CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: new(stackName + "/escrow/" + name), SecretString: new(string(sealed))})
		must(t, errors.Join(err, escrow.Delete(t.Context(), name)))
	}
	if answer := s.customResource("EscrowTakeover", cfn.RequestCreate, ""); answer.Status != cfn.StatusSuccess {
		t.Fatalf("%+v", answer)
	}
	s.runWakes()
	s.wantTakenUp(t)
	if secrets, err := s.secrets().ListSecrets(t.Context(), &secretsmanager.ListSecretsInput{}); err != nil || len(secrets.SecretList) != 1 {
		t.Errorf("the account's secrets are %+v, %v", secrets, err)
	}
}

func (s *stack) deletion(t *testing.T) {
	if answer := s.customResource("Schema", cfn.RequestDelete, s.schemaID); answer.Status != cfn.StatusSuccess || answer.PhysicalResourceID != s.schemaID {
		t.Errorf("%+v", answer)
	}
	if s.PG.Int(t, `SELECT count(*) FROM tingting.transactions`) == 0 {
		t.Error("the books are gone")
	}
}

// The account has failed the test for any call that a role does not allow. This is the other half.
func (s *stack) leastPrivilege(t *testing.T) {
	s.aws.mu.Lock()
	defer s.aws.mu.Unlock()
	var called []string
	for id := range s.template.Resources {
		for _, g := range s.template.grants(rolePrefix + id) {
			service, operation, _ := strings.Cut(strings.NewReplacer("InvokeFunction", "Invoke", "ListBucket", "ListObjectsV2").Replace(g.action), ":")
			if called = append(called, operation); !s.aws.used[g] && service != "logs" {
				t.Errorf("no step needed %+v", g)
			}
		}
	}
	for _, operation := range inCloudCode(t, `&\w+\.(\w+)Input\{`) {
		if !slices.Contains(called, operation) {
			t.Errorf("the code calls %s, which no role allows", operation)
		}
	}
}

func (s *stack) cleanLogs(t *testing.T) {
	settings, err := config.From(s.Settings)
	must(t, err)
	for name, f := range s.functions {
		for _, secret := range append(settings.Secrets(), s.Zalo.Issued()...) {
			if strings.Contains(f.log.String(), secret) {
				t.Errorf("%s logged %s", name, secret)
			}
		}
	}
}
