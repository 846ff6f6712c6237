package connector

import (
	"strings"

	"tidegate.dev/tidegate/internal/catalog/selection"
)

// Which fields HubSpot forbids depends on the account's properties, so only a dry run can tell.
var _ = register(Connector{
	Name: "hubspot", Backfill: Resends, HasFlags: true, CaseInsensitive: true,
	demands: demands{keys: selection.FieldRequired, root: optional, anyField: true},
	names:   naming{tableKey: "object", column: always(hubSpotName)},
	tables:  tableRules{delta: deltaAlways},
})

func hubSpotName(field string) string {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimPrefix(field, "properties/")), "_")
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !isPlain(r) }), "")
	if name != "" && isDigit(rune(name[0])) {
		name = "n" + name
	}
	return cutTo(100, name)
}
