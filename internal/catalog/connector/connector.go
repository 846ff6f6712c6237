package connector

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type Connector struct {
	Name                           string
	HasFlags, SQL, CaseInsensitive bool
}

func Lookup(image string) (*Connector, bool) { return nil, false }

func (c *Connector) TablePath(resource jsontext.Value) []string { return nil }

func CanonicalOption(key string) string { return strings.TrimSpace(key) }

type Flags string

const (
	FlagAlwaysDrop = "always_drop_tables_on_backfill"
	FlagRetainData = "retain_existing_data_on_backfill"
)

func (f Flags) On(name string) bool       { return false }
func (f Flags) With(name string) Flags    { return f }
func (f Flags) Without(name string) Flags { return f }

type Endpoint struct {
	Connector      *Connector
	Flags          Flags
	NoFlowDocument bool
}
