package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
	"strconv"
	"strings"

	"github.com/pressly/goose/v3"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

// History holds what deckd has taken from the agents' own stores. It implements ledger.Store, and is safe for concurrent use.
type History struct {
	database
	historyDialect
}

// historyDialect holds what the two databases write differently.
type historyDialect struct {
	inList      string // follows a column, and takes what list gives
	termsValue  string // takes terms with spaces between them
	termsMatch  string // takes a query made with prefixMark and termsAnd
	prefixMark  string
	termsAnd    string
	quote       string
	likeAnyCase string
}

var historyDialects = map[goose.Dialect]historyDialect{
	goose.DialectSQLite3: {
		inList:     ` IN (SELECT value FROM json_each(?))`,
		termsValue: `?`, termsMatch: `passage_terms MATCH ?`, prefixMark: `*`, termsAnd: ` `, quote: `"`, likeAnyCase: `LIKE`,
	},
	goose.DialectPostgres: {
		inList:     ` = ANY (CAST(translate(?, '[]', '{}') AS BIGINT[]))`,
		termsValue: `array_to_tsvector(string_to_array(?, ' '))`, termsMatch: `terms @@ CAST(CAST(? AS TEXT) AS TSQUERY)`, prefixMark: `:*`, termsAnd: ` & `, quote: `'`, likeAnyCase: `ILIKE`,
	},
}

func openHistory(ctx context.Context, db database) (*History, error) {
	h := &History{db, historyDialects[db.dialect]}
	if err := h.migrate(ctx, "migrations/history", historyVersionTable); err != nil {
		_ = h.Close() // The first error is the cause.
		return nil, err
	}
	return h, nil
}

func list(keys []ledger.Key) string {
	text := make([]byte, 0, 21*len(keys)+2)
	for _, key := range keys {
		text = strconv.AppendInt(append(text, ','), int64(key), 10)
	}
	return "[" + strings.TrimPrefix(string(text), ",") + "]"
}

// historyTx implements ledger.Tx.
type historyTx struct {
	*History
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	stale    []int64 // passages that are taken, and whose terms SavePassages is to remove
}

// Update commits a change, whole or not at all.
func (h *History) Update(ctx context.Context, change func(ledger.Tx) error) error {
	ctx = h.unwatched(ctx)
	tx, err := h.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(&historyTx{h, ctx, tx, map[string]*sql.Stmt{}, nil}); err != nil {
		return err
	}
	return tx.Commit()
}

func (t *historyTx) statement(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if t.prepared[query] == nil {
		t.prepared[query], err = t.tx.PrepareContext(ctx, t.writer.spell(query))
	}
	return t.prepared[query], err
}

func (t *historyTx) exec(query string, args ...any) error {
	statement, err := t.statement(t.ctx, query)
	if err == nil {
		_, err = statement.ExecContext(t.ctx, args...)
	}
	return err
}

// insert writes rows several at a time, which is much faster in both databases. row appends one's values.
func insert[T any](t *historyTx, into, onConflict string, rows []T, row func(args []any, value T) []any) error {
	const rowsAtOnce = 16
	var args []any
	var query string
	for chunk := range slices.Chunk(rows, rowsAtOnce) {
		args = args[:0]
		for _, value := range chunk {
			args = row(args, value)
		}
		if query == "" || len(chunk) < rowsAtOnce {
			values := "(?" + strings.Repeat(", ?", len(args)/len(chunk)-1) + ")"
			query = "INSERT INTO " + into + " VALUES " + values + strings.Repeat(", "+values, len(chunk)-1) + " ON CONFLICT " + onConflict
		}
		if err := t.exec(query, args...); err != nil {
			return err
		}
	}
	return nil
}

// each scans every row into the same places and calls use, until that returns false.
func each(ctx context.Context, p preparer, query string, args, into []any, use func() bool) error {
	statement, err := p.statement(ctx, query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil || !use() {
			return err
		}
	}
	return rows.Err()
}

// asJSON is a value for a JSON column.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) { return encode(j.value) }

// Stamps returns each transcript's stamp as of a pass's last reading.
func (h *History) Stamps(ctx context.Context, pass deck.Pass) (map[ledger.Key]int64, error) {
	var key ledger.Key
	var stamp int64
	stamps := map[ledger.Key]int64{}
	return stamps, each(ctx, h.reader, `SELECT key, stamp FROM transcripts WHERE pass = ?`, []any{int64(pass)}, []any{&key, &stamp}, func() bool {
		stamps[key] = stamp
		return true
	})
}

// Bookmark returns the cursor and faults of a transcript that has a stamp.
func (h *History) Bookmark(ctx context.Context, pass deck.Pass, transcript ledger.Key) (bookmark ledger.Bookmark, err error) {
	err = h.reader.row(ctx, `SELECT data FROM transcripts WHERE pass = ? AND key = ?`, []any{int64(pass), int64(transcript)}, document{&bookmark})
	return bookmark, err
}

// Faults returns how many transcripts a pass has read, and the faults of those that have any.
func (h *History) Faults(ctx context.Context, pass deck.Pass) (transcripts int, faults []deck.Faults, err error) {
	if err := h.reader.row(ctx, `SELECT COUNT(*) FROM transcripts WHERE pass = ?`, []any{int64(pass)}, &transcripts); err != nil {
		return 0, nil, err
	}
	faults, err = collect(ctx, h.reader, func(rows *sql.Rows) (deck.Faults, error) {
		bookmark, err := scanDocument[ledger.Bookmark](rows)
		return bookmark.Faults, err
	}, `SELECT data FROM transcripts WHERE pass = ? AND data LIKE '%"faults":%'`, int64(pass))
	return transcripts, faults, err
}

func (t *historyTx) SaveBookmarks(pass deck.Pass, bookmarks []*ledger.Bookmark) error {
	return insert(t, `transcripts (pass, key, stamp, data)`, `(pass, key) DO UPDATE SET stamp = excluded.stamp, data = excluded.data`,
		bookmarks, func(args []any, b *ledger.Bookmark) []any {
			return append(args, int64(pass), int64(b.Transcript), b.Stamp, asJSON{b})
		})
}

func (t *historyTx) DropBookmarks(pass deck.Pass, transcripts []ledger.Key) error {
	return t.exec(`DELETE FROM transcripts WHERE pass = ? AND key`+t.inList, int64(pass), list(transcripts))
}
