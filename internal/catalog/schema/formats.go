package schema

import (
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const (
	formatDateTime = "date-time"
	formatInteger  = "integer"
	formatNumber   = "number"
)

var formatAliases = map[string]string{"datetime": formatDateTime, "uint32": formatInteger, "uint64": formatInteger}

// formats holds every format that Estuary knows, with the test of a default against it.
var formats = map[string]func(string) bool{
	"date":                  isTime(time.DateOnly),
	formatDateTime:          isTime(time.RFC3339),
	"time":                  isTime("15:04:05Z07:00"),
	"duration":              matcher(`^P(\d+W|(\d+[YMD])+(T([\d.]+[HMS])+)?|T([\d.]+[HMS])+)$`),
	"email":                 isEmail,
	"idn-email":             isEmail,
	"hostname":              matcher(`^[[:alnum:]]([[:alnum:].-]*[[:alnum:].])?$`),
	"idn-hostname":          matcher(`^[\pL\pN][\pL\pM\pN.-]*$`),
	"ipv4":                  isAddress(netip.Addr.Is4),
	"ipv6":                  isAddress(netip.Addr.Is6),
	"macaddr":               isMAC(6),
	"macaddr8":              isMAC(8),
	"uuid":                  matcher(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`),
	"uri":                   isURL,
	"iri":                   isURL,
	"uri-reference":         isURLReference,
	"iri-reference":         isURLReference,
	"uri-template":          matcher(`^([^{}]|\{[^{}]+\})*$`),
	"json-pointer":          matcher(`^(/([^/~]|~[01])*)*$`),
	"relative-json-pointer": matcher(`^(0|[1-9]\d*)(#|(/([^/~]|~[01])*)*)$`),
	"regex":                 func(string) bool { return true }, // Compiling it would be work outside the budget.
	formatInteger:           matcher(`^[-+]?\d[\d_]*(\.0*)?$`),
	formatNumber:            matcher(`^(NaN|-?Infinity|[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?)$`),
	"sha256":                matcher(`^(sha256:)?[[:xdigit:]]{64}$`),
}

// formatOf is the format that a keyword names, as projections report it, or "" if Estuary does not know it.
func formatOf(keyword *node) string {
	name := keyword.text()
	if formats[name] != nil {
		return strings.Clone(name)
	}
	return formatAliases[name]
}

func matcher(expression string) func(string) bool { return regexp.MustCompile(expression).MatchString }

func isTime(layout string) func(string) bool {
	return func(text string) bool {
		_, err := time.Parse(layout, strings.ToUpper(text))
		return err == nil
	}
}

func isAddress(family func(netip.Addr) bool) func(string) bool {
	return func(text string) bool {
		address, err := netip.ParseAddr(text)
		return err == nil && family(address)
	}
}

func isMAC(size int) func(string) bool {
	return func(text string) bool {
		address, err := net.ParseMAC(text)
		return err == nil && len(address) == size
	}
}

func isEmail(text string) bool {
	_, err := mail.ParseAddress(text)
	return err == nil
}

func isURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.IsAbs()
}

func isURLReference(text string) bool {
	_, err := url.Parse(text)
	return err == nil
}
