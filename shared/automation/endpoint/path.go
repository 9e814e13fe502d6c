package endpoint

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

var errClimbs = errors.New("the path must stay below the endpoint's URL, so it cannot use .. to go up")

// checkPath refuses a path that a server could read as leaving the endpoint's address.
func checkPath(path string) error {
	route, _, _ := strings.Cut(path, "?")
	switch {
	case strings.ContainsAny(path, `#\`) || strings.ContainsFunc(path, unicode.IsSpace) || strings.ContainsFunc(path, unicode.IsControl):
		return errors.New(`must not hold white space, # or \`)
	case route != "" && (!strings.HasPrefix(route, "/") || strings.Contains(route, "//")):
		return errors.New("must start with one / and have no empty part, as in /orders/{{ order.code }}; the host comes from the settings")
	}
	for segment := range strings.SplitSeq(route, "/") {
		decoded, err := url.PathUnescape(segment)
		if err != nil {
			return errors.New("has a % that two hex digits do not follow")
		}
		if decoded == "." || decoded == ".." {
			return errors.New("must not have . or .. as a part")
		}
	}
	return nil
}

func percentEncoded(before, value string) string {
	if strings.Contains(before, "?") {
		return url.QueryEscape(value)
	}
	return url.PathEscape(value)
}

// below adds a path that checkPath has passed to an endpoint's URL. The result
// has the same host, starts with the same path, and keeps the same parameters.
func below(base *url.URL, path string) (*url.URL, error) {
	written, query, _ := strings.Cut(path, "?")
	to := *base
	if written != "" {
		to.RawPath = strings.TrimSuffix(base.EscapedPath(), "/")
		to.Path = strings.TrimSuffix(base.Path, "/")
		for segment := range strings.SplitSeq(strings.TrimPrefix(written, "/"), "/") {
			text, _ := url.PathUnescape(segment) // checkPath has passed it
			to.Path += "/" + text
			to.RawPath += "/" + escape(segment, text)
		}
	}

	// Below a host's root there is nothing to leave.
	if root := strings.TrimSuffix(base.Path, "/"); root != "" && climbs(strings.TrimPrefix(to.Path, root)) {
		return nil, errClimbs
	}

	added, err := url.ParseQuery(query)
	if err != nil {
		return nil, fmt.Errorf("the path's query cannot be read: %w", err)
	}
	for name := range added {
		if base.Query().Has(name) {
			return nil, fmt.Errorf("the path cannot set %.40q, which the endpoint's URL sets", name)
		}
	}
	to.RawQuery = strings.Trim(base.RawQuery+"&"+added.Encode(), "&")
	return &to, nil
}

// climbs reports whether an unescaped path goes above its start. An escaped
// slash is only text, but some servers unescape first, or also split at a backslash.
func climbs(path string) bool {
	depth := 0
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		switch name, _, _ := strings.Cut(segment, ";"); strings.TrimSpace(name) {
		case "", ".":
		case "..":
			if depth--; depth < 0 {
				return true
			}
		default:
			depth++
		}
	}
	return false
}

// escape keeps a segment as it was written, if that is a valid way to write its text.
func escape(written, text string) string {
	if (&url.URL{Path: text, RawPath: written}).EscapedPath() == written {
		return written
	}
	return url.PathEscape(text)
}
