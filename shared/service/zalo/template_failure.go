package zalo

import "slices"

// Remedy is what a failed call to the Business host calls for. Only after
// Unclear can the message have been sent.
type Remedy int

const (
	Unclear      Remedy = iota
	TryAgain            // it never left
	ReadToken           // the token is dead; a newer one may be stored
	NextMinute          // the app's rate limit
	NextMorning         // the night ban, or a quota of this template or this person
	OAQuota             // the OA may send no more today
	AddFunds            // a person must pay, or change the plan
	FixSetUp            // a person must change the app or its permissions
	BadRecipient        // this phone cannot get it
	BadMessage          // the template or its data is refused
)

const codeRateLimit = -32

var businessCodes = map[Remedy][]int{
	ReadToken:    {-124, -155, CodeInvalidToken, CodeExpiredToken},
	NextMinute:   {codeRateLimit},
	NextMorning:  {-133, -147, -1441, -1471, -1472},
	OAQuota:      {-144},
	AddFunds:     {-115, -120, -126, -135, -136, -137},
	FixSetUp:     {0, -101, -103, -104, -125, -138, -145, -1241, -1351}, // 0 is an HTTP 4xx that is not Zalo's
	BadRecipient: {-108, -110, -118, -127, -139, -140, -141},
	BadMessage:   {-109, -111, -112, -116, -117, -121, -122, -130, -131, -132, -1121, -1122, -1124, -1131},
}

// RemedyFor reads a failure of Business. Zalo's own "unknown error" (-100) is
// Unclear, and so is any code that it has not documented.
func RemedyFor(f *Failure) Remedy {
	switch f.Class {
	case NotSent:
		return TryAgain
	case Refused:
		for remedy, codes := range businessCodes {
			if slices.Contains(codes, f.Code) {
				return remedy
			}
		}
	}
	return Unclear
}
