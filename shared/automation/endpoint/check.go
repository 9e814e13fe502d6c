package endpoint

import (
	"maps"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/config"
)

// CheckForwarding says where events go, or what is wrong with those settings. It is silent if they go nowhere.
func CheckForwarding(s *config.Settings) (string, error) {
	if ForwardLacks(s) != "" {
		return "", nil
	}
	e, err := openForward(s)
	if err != nil {
		return "", err
	}
	found := "events go to " + e.url.Host
	if len(e.signers) > 1 {
		found += ", signed with the old secret too; remove TINGTING_OLD_FORWARD_SECRET once the shop has the new one"
	}
	return found, nil
}

// CheckEndpoints is CheckForwarding for the endpoints that rules may call.
func CheckEndpoints(s *config.Settings) (string, error) {
	var found []string
	for _, name := range slices.Sorted(maps.Keys(s.Endpoints)) {
		e, err := Action{Settings: s}.open(name)
		if err != nil {
			return "", err
		}
		found = append(found, name+" at "+e.url.Host)
	}
	if found == nil {
		return "", nil
	}
	return "rules may call " + strings.Join(found, ", "), nil
}
