package staff

import (
	"fmt"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/seal"
)

// signatureSize keeps a ticket within the 64 characters of Telegram's /start parameter.
const signatureSize = 18

// ticket lets its holder do one thing as a person, while the person's row still has this serial.
type ticket struct {
	person int64
	serial int
}

// tickets writes tickets of one kind with only letters, digits, - and _.
type tickets struct {
	signer             seal.Signer
	life               time.Duration
	errBad, errExpired error
}

const claimFormat = "%x-%x-%x"

func (t tickets) issue(person int64, serial int) string {
	claim := fmt.Sprintf(claimFormat, person, serial, time.Now().Add(t.life).Unix())
	return claim + "_" + t.signer.Sign(claim)
}

// read checks a ticket without the database.
func (t tickets) read(text string) (found ticket, _ error) {
	claim, signature, _ := strings.Cut(text, "_")
	if !t.signer.Verify(claim, signature) {
		return ticket{}, t.errBad
	}
	var expiry int64
	if _, err := fmt.Sscanf(claim, claimFormat, &found.person, &found.serial, &expiry); err != nil {
		return ticket{}, t.errBad
	}
	if time.Now().Unix() >= expiry {
		return ticket{}, t.errExpired
	}
	return found, nil
}
