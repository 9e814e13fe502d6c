package config

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Endpoint is an address that rules may call, from TINGTING_ENDPOINT_<NAME>_URL, _HEADER and _SECRET.
type Endpoint struct {
	URL    string
	Header string // "Name: value", or empty
	Secret string // signs requests as Standard Webhooks, if set
}

var endpointSetting = regexp.MustCompile(`^TINGTING_ENDPOINT_([A-Z0-9]+(?:_[A-Z0-9]+)*)_(URL|HEADER|SECRET)$`)

// endpointsInEnvironment includes misspelt names, so that Check reports them.
func endpointsInEnvironment() Values {
	values := Values{}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, namePrefix+"ENDPOINT_") {
			values[name] = value
		}
	}
	return values
}

// takeEndpoints removes the endpoints' settings from values.
func takeEndpoints(values Values) map[string]Endpoint {
	endpoints := map[string]Endpoint{}
	for setting, value := range values {
		parts := endpointSetting.FindStringSubmatch(setting)
		if parts == nil {
			continue
		}
		name := strings.ToLower(parts[1])
		endpoint := endpoints[name]
		switch parts[2] {
		case "URL":
			endpoint.URL = value
		case "HEADER":
			endpoint.Header = value
		case "SECRET":
			endpoint.Secret = value
		}
		endpoints[name] = endpoint
		delete(values, setting)
	}
	return endpoints
}

func (c *checker) endpoints(endpoints map[string]Endpoint) {
	for _, name := range slices.Sorted(maps.Keys(endpoints)) {
		e, stem := endpoints[name], "ENDPOINT_"+strings.ToUpper(name)
		address, header, secret := stem+"_URL", stem+"_HEADER", stem+"_SECRET"
		c.values[address], c.values[header], c.values[secret] = e.URL, e.Header, e.Secret
		c.needs(header, address)
		c.needs(secret, address)
		c.webAddress(address)
		c.shaped(header, `^[A-Za-z0-9_.-]+:[ \t]*[^\s[:cntrl:]][^[:cntrl:]]*$`, "must be one header with its value, such as Authorization: Bearer abc")
	}
}
