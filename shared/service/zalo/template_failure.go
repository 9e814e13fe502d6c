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
	FixSetUp:     {0, -101, -102, -103, -104, -105, -125, -138, -145, -1241, -1351, -1381}, // 0 is an HTTP 4xx that is not Zalo's
	BadRecipient: {-108, -110, -114, -118, -119, -127, -134, -139, -140, -141},
	BadMessage: {
		-106, -107, -109, -111, -112, -113, -116, -117, -121, -122, -123, -128, -129, -130, -131, -132, -142, -143, -146,
		-148, -149, -150, -151, -152, -153, -158, -159, -160, -161, -162, -249, -1121, -1122, -1123, -1124, -1131, -1202, -1491,
	},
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
