package catalog_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/catalog"
)

var _ = DescribeTable("A pattern", func(pattern, takes, leaves string) {
	for _, field := range strings.Fields(takes) {
		Expect(catalog.ParsePattern(pattern).Match(field)).To(BeTrue(), field)
	}
	for _, field := range strings.Fields(leaves) {
		Expect(catalog.ParsePattern(pattern).Match(field)).To(BeFalse(), field)
	}
},
	Entry(nil, "*_ssn", "_ssn user_ssn", "user/his_ssn user_ssn2 USER_SSN"),
	Entry(nil, "**/*_ssn", "user_ssn a/b/his_ssn", "a_ssn/b"),
	Entry(nil, "debug/**", "debug debug/a debug/a/b", "debugger a/debug"),
	Entry(nil, "a?c", "abc aéc", "a/c ac"),
	Entry(nil, `a\*.(b)`, "a*.(b)", "ax.(b) a*x(b)"),
)

func FuzzPattern(f *testing.F) {
	f.Add(`a/**/\*b?`)
	special := regexp.MustCompile(`[*?\\]`)
	f.Fuzz(func(t *testing.T, text string) {
		catalog.ParsePattern(text)
		text = strings.ToValidUTF8(text, "")
		if escaped := special.ReplaceAllString(text, `\$0`); !catalog.ParsePattern(escaped).Match(text) {
			t.Fatalf("%q does not match %q", escaped, text)
		}
	})
}

var _ = DescribeTable("A suggestion", func(typed, want string) {
	Expect(catalog.Suggest(typed, []string{"id", "total", "debug_info", "customer/address/city"})).To(Equal(want))
},
	Entry(nil, "totl", "total"),
	Entry(nil, "Debug_Info", "debug_info"),
	Entry(nil, "/customer/address/city", "customer/address/city"),
	Entry(nil, "customer.address.city", "customer/address/city"),
	Entry(nil, "city", "customer/address/city"),
	Entry(nil, "x", ""),
	Entry(nil, "shipping", ""),
)
