package connector

import (
	"fmt"
	"slices"
	"strings"
)

// ColumnName is the name of a field's column.
func (c *Connector) ColumnName(field string) string {
	if c == nil || c.fold == nil {
		return field
	}
	return c.fold(field)
}

// ColumnKey is equal for two fields exactly when they would share a column.
func (c *Connector) ColumnKey(field string) string {
	if c != nil && c.CaseInsensitive {
		return strings.ToLower(c.ColumnName(field))
	}
	return c.ColumnName(field)
}

// DropColumnSQL is the statement that removes a field's column, or "" if the destination has none.
func (c *Connector) DropColumnSQL(path []string, field string) string {
	if c == nil || c.quote == nil || len(path) == 0 {
		return ""
	}
	parts := make([]string, len(path))
	for i, part := range path {
		// Quoting keeps the case of a name that these two would have changed.
		if c.is(snowflake) || c.is(redshift) {
			part = c.fold(part)
		}
		parts[i] = c.quote(part)
	}
	return fmt.Sprintf("ALTER TABLE %s DROP COLUMN %s;", strings.Join(parts, "."), c.quote(c.ColumnName(field)))
}

func doubleQuoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
func backticked(name string) string   { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
func bracketed(name string) string    { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }

var backslashEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`")

func backtickedEscaping(name string) string { return "`" + backslashEscaper.Replace(name) + "`" }

// cutTo shortens a name to a number of bytes, without splitting a character.
func cutTo(bytes int) func(string) string {
	return func(name string) string {
		if len(name) <= bytes {
			return name
		}
		return strings.ToValidUTF8(name[:bytes], "")
	}
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isPlain(r rune) bool  { return isLetter(r) || isDigit(r) || r == '_' }

// keeping replaces every other character with an underscore.
func keeping(keep func(rune) bool, name string) string {
	return strings.Map(func(r rune) rune {
		if keep(r) {
			return r
		}
		return '_'
	}, name)
}

func foldMySQL(field string) string {
	trimmed := strings.TrimRight(field, " ")
	return trimmed + strings.Repeat("_", len(field)-len(trimmed))
}

func foldBigQuery(field string) string {
	return keeping(func(r rune) bool { return isPlain(r) || r == '-' }, field)
}

func foldDatabricks(field string) string {
	return keeping(func(r rune) bool { return !strings.ContainsRune(" ,;{}()", r) }, field)
}

func foldRedshift(field string) string { return cutTo(127)(strings.ToLower(field)) }
func foldHubSpot(field string) string  { return cutTo(100)(keeping(isPlain, strings.ToLower(field))) }

// foldElasticsearch leaves out the renaming of the index's own fields, such as _id.
func foldElasticsearch(field string) string { return strings.ReplaceAll(field, ".", "_") }

func foldSpanner(field string) string {
	name := keeping(isPlain, field)
	if name == "" || !isLetter(rune(name[0])) {
		return "c_" + name
	}
	return name
}

func foldSnowflake(field string) string {
	upper := strings.ToUpper(field)
	if _, reserved := slices.BinarySearch(snowflakeReserved, upper); reserved ||
		field == "" || isDigit(rune(field[0])) || keeping(isPlain, field) != field {
		return field
	}
	return upper
}

var snowflakeReserved = slices.Sorted(strings.FieldsSeq(`
	ACCOUNT ALL ALTER AND ANY AS BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONNECTION CONSTRAINT CREATE CROSS CURRENT
	CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATABASE DELETE DISTINCT DROP ELSE EXISTS FALSE FOLLOWING
	FOR FROM FULL GRANT GROUP GSCLUSTER HAVING ILIKE IN INCREMENT INNER INSERT INTERSECT INTO IS ISSUE JOIN LATERAL LEFT
	LIKE LOCALTIME LOCALTIMESTAMP MINUS NATURAL NOT NULL OF ON OR ORDER ORGANIZATION QUALIFY REGEXP REVOKE RIGHT RLIKE
	ROW ROWS SAMPLE SCHEMA SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER TRUE TRY_CAST UNION UNIQUE UPDATE
	USING VALUES VIEW WHEN WHENEVER WHERE WITH`))
