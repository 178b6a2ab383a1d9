package store

import "strings"

// forRows makes the writes of a query that has ROWS where VALUES would stand. types are those of its columns in PostgreSQL,
// which takes all rows in one round trip. SQLite is faster with a statement for each.
func (s *Store) forRows(query string, rows [][]any, types ...string) (writes []write) {
	if len(rows) == 0 {
		return nil
	}
	if !s.writer.numbered {
		query = strings.Replace(query, "ROWS", "VALUES (?"+strings.Repeat(", ?", len(types)-1)+")", 1)
		for _, row := range rows {
			writes = append(writes, write{query: query, args: row})
		}
		return writes
	}
	columns := make([]any, len(types))
	for i := range types {
		column := make([]any, len(rows))
		for j, row := range rows {
			column[j] = row[i]
		}
		columns[i] = column
	}
	arrays := "SELECT * FROM unnest(CAST(? AS " + strings.Join(types, "[]), CAST(? AS ") + "[]))"
	return []write{{query: strings.Replace(query, "ROWS", arrays, 1), args: columns}}
}
