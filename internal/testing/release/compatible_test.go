package release_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var (
	// freeText names the members that are for people. They must still say something, in any words.
	freeText = []string{"message", "explanation", "fix", "notes", "lines"}
	// openLists names the lists that may gain entries. All others, such as approvals and violations, may not.
	openLists = []string{"warnings", "effects", "preview", "fields"}
)

// breaks lists what a program that was written against the released JSON would miss in the current JSON.
func breaks(path, member string, released, current any) []string {
	if reflect.TypeOf(released) != reflect.TypeOf(current) {
		return []string{fmt.Sprintf("%s was %v, and is %v", path, released, current)}
	}
	if slices.Contains(freeText, member) {
		if reflect.ValueOf(released).Len() > 0 && reflect.ValueOf(current).Len() == 0 {
			return []string{path + " is empty"}
		}
		return nil
	}
	switch released := released.(type) {
	case map[string]any:
		var found []string
		for _, name := range slices.Sorted(maps.Keys(released)) {
			found = append(found, breaks(path+"."+name, name, released[name], current.(map[string]any)[name])...)
		}
		return found
	case []any:
		if slices.Contains(openLists, member) {
			return missingEntries(path, released, current.([]any))
		}
		return changedEntries(path, released, current.([]any))
	}
	if released != current {
		return []string{fmt.Sprintf("%s was %v, and is %v", path, released, current)}
	}
	return nil
}

func missingEntries(path string, released, current []any) (found []string) {
	unmatched := slices.Clone(current)
	for _, entry := range released {
		i := slices.IndexFunc(unmatched, func(other any) bool { return len(breaks("", "", entry, other)) == 0 })
		if i < 0 {
			found = append(found, fmt.Sprintf("%s has lost %v", path, entry))
			continue
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	return found
}

func changedEntries(path string, released, current []any) (found []string) {
	if len(released) != len(current) {
		return []string{fmt.Sprintf("%s had %d entries, and has %d", path, len(released), len(current))}
	}
	for i := range released {
		found = append(found, breaks(fmt.Sprintf("%s[%d]", path, i), "", released[i], current[i])...)
	}
	return found
}

var _ = DescribeTable("The comparison of JSON",
	func(releasedText, currentText string, count int) {
		var released, current any
		Expect(json.Unmarshal([]byte(releasedText), &released)).To(Succeed())
		Expect(json.Unmarshal([]byte(currentText), &current)).To(Succeed())
		Expect(breaks("", "", released, current)).To(HaveLen(count))
	},
	Entry("allows a new member", `{"id":"a"}`, `{"id":"a","more":1}`, 0),
	Entry("allows other words", `{"message":"a","notes":["a"]}`, `{"message":"b","notes":["b","c"]}`, 0),
	Entry("allows a new warning", `{"warnings":[{"reason":"A"}]}`, `{"warnings":[{"reason":"B"},{"reason":"A"}]}`, 0),
	Entry("refuses another value", `{"approvals":[{"id":"a"}]}`, `{"approvals":[{"id":"b"}]}`, 1),
	Entry("refuses a lost member", `{"given":false,"message":"a"}`, `{}`, 2),
	Entry("refuses an empty message", `{"message":"a"}`, `{"message":""}`, 1),
	Entry("refuses a lost effect", `{"effects":[{"type":"A"},{"type":"A"}]}`, `{"effects":[{"type":"A"}]}`, 1),
	Entry("refuses a new approval", `{"approvals":[]}`, `{"approvals":[{"id":"a"}]}`, 1),
)
