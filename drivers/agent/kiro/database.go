package kiro

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/safefile"
)

// database is the path of version 2's SQLite file. It also holds Kiro's login, so nothing but conversations_v2 is asked for.
// The daemon registers the driver, so that deckctl need not link it.
type database string

const (
	// inDatabase starts the name of a transcript that is a row.
	inDatabase  = "sqlite:"
	maxRowBytes = 64 << 20
)

var errRestless = errors.New("the database changed while it was read")

func (db database) view(read func(*sql.DB) error) error {
	path, err := filepath.EvalSymlinks(string(db)) // The log lies beside the file itself.
	if err != nil {
		return err
	}
	before, err := os.Stat(path)
	if err != nil {
		return err
	}
	source := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?mode=ro&_pragma=busy_timeout(2000)&_pragma=cache_size(-512)"
	// While Kiro is not writing, a reader that takes locks could leave a log behind, or make Kiro wait.
	unlocked := !safefile.Exists(path+"-wal") && !safefile.Exists(path+"-journal")
	if unlocked {
		source += "&immutable=1"
	}
	pool, err := sql.Open("sqlite", source)
	if err != nil {
		return err
	}
	defer pool.Close()
	err = read(pool)
	if after, gone := os.Stat(path); unlocked && (gone != nil || !after.ModTime().Equal(before.ModTime())) {
		return errRestless
	}
	return err
}

func (db database) list(ctx context.Context, found func(deck.Transcript)) (unreadable int) {
	var listed []deck.Transcript
	err := db.view(func(pool *sql.DB) error {
		var tables int
		if err := pool.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_master WHERE name = 'conversations_v2'`).Scan(&tables); err != nil || tables == 0 {
			return err
		}
		// A conversation that is resumed in another folder has a row for each.
		rows, err := pool.QueryContext(ctx, `SELECT ? || conversation_id, max(updated_at), octet_length(value) FROM conversations_v2 GROUP BY conversation_id`, inDatabase)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var row deck.Transcript
			if err := rows.Scan(&row.Name, &row.Stamp, &row.Size); err != nil {
				return err
			}
			row.Stamp += row.Size
			listed = append(listed, row)
		}
		return rows.Err()
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 1
	}
	for _, row := range listed {
		found(row)
	}
	return 0
}

// exchange is one request of a stored conversation, with its response.
type exchange struct {
	User struct {
		At      time.Time `json:"timestamp"`
		Content struct {
			Prompt, CancelledToolUses struct {
				Text string `json:"prompt"`
			}
		} `json:"content"`
	} `json:"user"`
	Assistant struct{ Response, ToolUse response } `json:"assistant"`
	Times     struct {
		Start int64 `json:"request_start_timestamp_ms"`
		End   int64 `json:"stream_end_timestamp_ms"`
	} `json:"request_metadata"`
}

type response struct {
	Text  string `json:"content"`
	Calls []struct {
		Name string `json:"name"`
		Args any    `json:"args"`
	} `json:"tool_uses"`
}

func (db database) read(ctx context.Context, scan *deck.Scan, session string) error {
	defer scan.Advance(scan.Size)
	c := &conversation{Scan: scan, session: session}
	var created int64
	var value []byte
	if err := db.view(func(pool *sql.DB) error {
		return pool.QueryRowContext(ctx, `SELECT key, created_at, iif(octet_length(value) <= ?, value, NULL) FROM conversations_v2
			WHERE conversation_id = ? ORDER BY updated_at DESC LIMIT 1`, maxRowBytes, session).Scan(&c.facts.Cwd, &created, &value)
	}); err != nil {
		return err
	}
	var stored struct {
		History []exchange `json:"history"`
	}
	if scan.Faults, scan.Created = (deck.Faults{}), time.UnixMilli(created); jsonl.Decode(value, &stored) != nil {
		scan.Faults.Malformed++
		return nil
	}
	at := scan.Created
	// Compaction drops exchanges, so an entry is known by its time and its place within its own.
	keep := func(part int, stamp int64, role deck.Role, tool, text string) {
		if at = at.Add(time.Millisecond); stamp > 0 {
			at = time.UnixMilli(stamp)
		}
		c.keep(strconv.Itoa(part), at, role, tool, text)
	}
	for _, e := range stored.History {
		user, agent := e.User.Content, e.Assistant
		keep(0, cmp.Or(e.Times.Start, e.User.At.UnixMilli()), deck.UserRole, "", cmp.Or(user.Prompt.Text, user.CancelledToolUses.Text))
		keep(1, e.Times.End, deck.AgentRole, "", cmp.Or(agent.Response.Text, agent.ToolUse.Text))
		for i, call := range agent.ToolUse.Calls {
			keep(2+i, 0, deck.ToolRole, call.Name, summary(call.Args, c.facts.Cwd))
		}
	}
	return nil
}
