package connector

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// The keys of a field's config, as the connectors spell them.
const (
	OptionCastToString       = "castToString"
	OptionDDL                = "DDL"
	OptionIgnoreStringFormat = "ignoreStringFormat"
	OptionNullable           = "nullable"
	OptionKeyword            = "keyword"
	OptionRouting            = "routing"
	OptionMapping            = "mapping"
)

var allOptions = []string{
	OptionCastToString, OptionDDL, OptionIgnoreStringFormat, OptionNullable, OptionKeyword, OptionRouting, OptionMapping,
}

// The kinds of error that CheckOption returns.
var (
	ErrUnsupported   = errors.New("unsupported by the connector")
	ErrInvalidDDL    = errors.New("invalid DDL")
	ErrInvalidOption = errors.New("invalid option")
)

// optionError is of a kind without repeating it, since the kind becomes the reason that stands beside the message.
type optionError struct {
	kind    error
	message string
}

func (e optionError) Error() string { return e.message }
func (e optionError) Unwrap() error { return e.kind }

func refuse(kind error, format string, args ...any) error {
	return optionError{kind, fmt.Sprintf(format, args...)}
}

// CanonicalOption is the declared spelling of a key that connectors match in any casing. An unknown key is unchanged.
func CanonicalOption(key string) string {
	for _, option := range allOptions {
		if strings.EqualFold(key, option) {
			return option
		}
	}
	return key
}

// FieldConfig is what in a field's config bears on its column.
type FieldConfig struct {
	CastToString       bool   `json:"castToString"`
	IgnoreStringFormat bool   `json:"ignoreStringFormat"`
	DDL                string `json:"DDL"`
	Keyword            bool   `json:"keyword"`
	Mapping            struct {
		Type   string `json:"type"`
		Format string `json:"format"`
	} `json:"mapping"`
}

// FieldConfig reads a field's config with the decoder that the connectors use, so keys match in any casing and the
// last one wins. It leaves out what is of the wrong type, and a DDL that the connector would not act on.
func (c *Connector) FieldConfig(raw jsontext.Value) FieldConfig {
	if len(raw) <= len("{}") {
		return FieldConfig{}
	}
	var config FieldConfig
	_ = json.Unmarshal(raw, &config)
	if !c.takes(OptionDDL) {
		config.DDL = ""
	}
	return config
}

func (c *Connector) takes(option string) bool { return slices.Contains(c.orGeneric().options, option) }

// CheckOption says why one entry of a field's config must not be published, if so. The field may be nil.
// An unknown connector takes any key, and its DDL must be safe in every dialect.
func (c *Connector) CheckOption(key string, value jsontext.Value, field *schema.Projection) error {
	key = CanonicalOption(key)
	if c != nil && !c.takes(key) {
		return c.unsupported(key)
	}
	if want := wantedType(key, value); want != "" {
		return refuse(ErrInvalidOption, "%s must be %s", key, want)
	}
	switch {
	case key == OptionDDL:
		var ddl string
		if json.Unmarshal(value, &ddl) != nil {
			return refuse(ErrInvalidOption, "%s must be a string", key)
		}
		return c.CheckDDL(ddl)
	case c.is(s3Iceberg) && value.Kind() == 't' && field != nil && field.Types&schema.String == 0:
		return refuse(ErrUnsupported, "materialize-%s fails after the publication on %s for a field that is not a string; remove it", c.Name, key)
	}
	return nil
}

// wantedType describes the JSON that a key needs, or is empty if the value is such.
func wantedType(key string, value jsontext.Value) string {
	switch kind := value.Kind(); {
	case key == OptionDDL:
		if kind != '"' {
			return "a string"
		}
	case key == OptionMapping:
		if kind != '{' || !isMapping(value) {
			return `an object with only the strings "type" and "format"`
		}
	case slices.Contains(allOptions, key) && kind != 't' && kind != 'f':
		return "true or false, without quotes"
	}
	return ""
}

func isMapping(value jsontext.Value) bool {
	var mapping map[string]string
	if json.Unmarshal(value, &mapping) != nil {
		return false
	}
	maps.DeleteFunc(mapping, func(key, _ string) bool { return strings.EqualFold(key, "type") || strings.EqualFold(key, "format") })
	return len(mapping) == 0
}

// alternatives lists, best first, the options that can do the work of another.
var alternatives = map[string][]string{
	OptionCastToString:       {OptionIgnoreStringFormat, OptionMapping},
	OptionIgnoreStringFormat: {OptionCastToString, OptionMapping},
	OptionDDL:                {OptionMapping, OptionCastToString, OptionIgnoreStringFormat},
}

var purposes = map[string]string{
	OptionCastToString:       "to store the field as a string",
	OptionIgnoreStringFormat: "to store a formatted string as a plain one",
	OptionMapping:            "to choose the field's type",
}

func (c *Connector) unsupported(key string) error {
	fate := map[treatment]string{
		refused:   "refuses the option %q",
		ignored:   "ignores the option %q",
		failsLate: "accepts the option %q and then fails when it writes a file",
	}[c.others]

	fix := "remove it, as this connector takes no field options"
	if i := slices.IndexFunc(alternatives[key], c.takes); i >= 0 {
		fix = fmt.Sprintf("use %s %s", alternatives[key][i], purposes[alternatives[key][i]])
	} else if len(c.options) > 0 {
		fix = "it takes only " + strings.Join(c.options, ", ")
	}
	return refuse(ErrUnsupported, "materialize-%s "+fate+"; %s", c.Name, key, fix)
}

// decodeError is the error with which the connector's Validate refuses a field's config, if it does.
func (c *Connector) decodeError(raw jsontext.Value) error {
	if c == nil || c.others != refused || len(raw) <= len("{}") {
		return nil
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(raw, &members); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if !c.takes(CanonicalOption(key)) {
			return fmt.Errorf("json: unknown field %q", key)
		}
	}
	return json.Unmarshal(raw, &struct {
		FieldConfig
		Nullable bool `json:"nullable"`
		Routing  bool `json:"routing"`
	}{})
}
