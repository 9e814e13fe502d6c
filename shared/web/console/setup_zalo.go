package console

import (
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/token"
)

// zaloStep is proven by an OA whose token is being renewed.
func zaloStep() step {
	return step{name: "zalo", payments: optional, zalo: required, look: lookAtZalo, data: zaloData, act: saveZalo}
}

func lookAtZalo(v *visit, batch *pgx.Batch) func(evidence.Seen) stage {
	var health token.Health
	v.console.Tokens.Health().In(batch, &health)
	return func(evidence.Seen) stage {
		live := func(a token.Account) bool { return a.State == token.Active && !a.WrongKey }
		return stageOf(v.console.Tokens.Enabled(), slices.ContainsFunc(health.Accounts, live))
	}
}

func zaloData(v *visit) (any, error) { return v.console.Tokens.Accounts(v.ctx) }

func saveZalo(v *visit) error {
	values := v.edited("ZALO_APP_ID", "ZALO_APP_SECRET", "ZALO_READ_KEY")
	if file, ok := v.uploads["zalo_verifier"]; ok {
		values["ZALO_VERIFIER_FILE"], values["ZALO_VERIFIER_CONTENT"] = downloadedTwice.ReplaceAllString(file.Name, ".html"), string(file.Content)
	}
	return v.saveForm(values, zaloStep().page, zaloStep().path())
}

// downloadedTwice is how a browser ends the name of a second copy.
var downloadedTwice = regexp.MustCompile(` ?\(\d+\)\.html$`)
