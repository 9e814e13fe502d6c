package vietqr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Payee is the shop's account, as customers are asked to pay it.
type Payee struct {
	BIN        string
	BankName   string
	Account    string // in the letter case that the shop gave; compare with bank.SameAccount
	MemoPrefix string
}

const prefixRoom = MaxMemo - memo.GeneratedLength - 1

// NewPayee checks the shop's settings, so that every generated code gives a payable QR code.
func NewPayee(bankNameOrBIN, account, memoPrefix string) (Payee, error) {
	bin, name, err := findBank(bankNameOrBIN)
	if err != nil {
		return Payee{}, err
	}
	p := Payee{BIN: bin, BankName: name, Account: bank.UngroupAccount(account), MemoPrefix: memo.Fold(memoPrefix)}
	if len(p.MemoPrefix) > prefixRoom {
		return Payee{}, fmt.Errorf("the memo prefix has %d characters; at most %d leave room for an order's code", len(p.MemoPrefix), prefixRoom)
	}
	if p.isMoMoWallet() {
		return Payee{}, errors.New("a MoMo wallet takes money only through MoMo's own QR code: give a bank account that your gateway watches")
	}
	if err := (Request{BIN: p.BIN, Account: p.Account}).check(); err != nil {
		return Payee{}, err
	}
	return p, nil
}

// isMoMoWallet is true of MoMo's own BIN, and of the accounts that BVBank holds
// for its wallets. Their QR codes carry a reference that only MoMo can issue.
func (p Payee) isMoMoWallet() bool {
	return p.BankName == "MoMo" || p.BankName == "BVBank" && strings.HasPrefix(bank.NormalAccount(p.Account), "99MM")
}

// ParsePayees reads a list of accounts, each BANK:ACCOUNT or BANK:ACCOUNT:MEMO_PREFIX,
// such as "VCB:0011223344,ICB:1000:SEVQR".
func ParsePayees(text string) ([]Payee, error) {
	var payees []Payee
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		name, rest, ok := strings.Cut(entry, ":")
		account, prefix, _ := strings.Cut(rest, ":")
		if !ok || strings.Contains(prefix, ":") || missesComma.MatchString(account) {
			return nil, fmt.Errorf("%.60q is not BANK:ACCOUNT or BANK:ACCOUNT:MEMO_PREFIX; put a comma between accounts", entry)
		}
		payee, err := NewPayee(name, account, prefix)
		if err != nil {
			return nil, fmt.Errorf("%.60q: %w", entry, err)
		}
		if slices.ContainsFunc(payees, func(p Payee) bool { return bank.SameAccount(p.Account, payee.Account) }) {
			return nil, fmt.Errorf("the account %s is listed twice", payee.Account)
		}
		payees = append(payees, payee)
	}
	return payees, nil
}

// In "VCB:0011 ICB:1000", the next bank's name would pass for the end of an account.
var missesComma = regexp.MustCompile(`\d\s+\pL+\s*$`)

// Memo returns what the customer must write: the prefix, a space and the code.
func (p Payee) Memo(code string) (string, error) {
	text := strings.TrimSpace(p.MemoPrefix + " " + code)
	if over := len(text) - MaxMemo; over > 0 {
		return "", fmt.Errorf("the memo %.60q is longer than the %d characters that VietQR carries: shorten the code by %d", text, MaxMemo, over)
	}
	return text, nil
}

// Payload returns the VietQR text that pays amount towards the order with this
// code. An amount of 0 leaves the sum to the payer.
func (p Payee) Payload(amount int64, code string) (string, error) {
	text, err := p.Memo(code)
	if err != nil {
		return "", err
	}
	return Request{BIN: p.BIN, Account: p.Account, SingleUse: amount > 0, Amount: amount, Memo: text}.Payload()
}

// SeenBySePay returns the payee with the word without which SePay never sees a
// transfer to a personal account at VietinBank. The shop's own prefix stays if there is room.
func (p Payee) SeenBySePay() Payee {
	const word = "SEVQR"
	if p.BankName != "VietinBank" || strings.Contains(p.MemoPrefix, word) {
		return p
	}
	if p.MemoPrefix = strings.TrimSpace(word + " " + p.MemoPrefix); len(p.MemoPrefix) > prefixRoom {
		p.MemoPrefix = word
	}
	return p
}
