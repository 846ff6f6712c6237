package conformance

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// BenchmarkWide times the engine from a case's bytes to its result, beside merely decoding those bytes.
func BenchmarkWide(b *testing.B) {
	contenders := []struct {
		name string
		run  func(line []byte) error
	}{
		{"baseline", func(line []byte) error { return json.Unmarshal(line, new(any)) }},
		{"engine", evaluate},
	}
	for _, c := range readCases(NewWithT(b), "testdata/wide.jsonl.gz") {
		for _, contender := range contenders {
			b.Run(contender.name+strings.TrimPrefix(c.name, "wide"), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := contender.run(c.question); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// evaluate is Answer without the wording of the result.
func evaluate(line []byte) error {
	q, err := parseQuestion(line)
	if err != nil {
		return err
	}
	collection, err := schema.Project(q.Model)
	if err == nil && q.Binding != nil {
		_, err = q.selectFrom(collection)
	}
	return err
}
