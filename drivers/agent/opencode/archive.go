package opencode

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"deckd/actors/deck"
)

// messageBytes is what a message and its parts weigh in a progress bar.
const messageBytes = 4 << 10

// archive reads opencode's databases, a session at a time. It implements deck.Archive.
// They also hold credentials, so it asks for nothing but the tables session, message and part.
type archive struct {
	dir   string
	named string // OPENCODE_DB
	open  connections

	mu     sync.Mutex
	listed map[database]listing
}

// listing is a database's sessions, as of one state of its files.
type listing struct {
	of          fileState
	transcripts []deck.Transcript
}

func newArchive() *archive {
	user, _ := os.UserHomeDir() // Without a home, opencode has no default folder either.
	dir, _ := filepath.Abs(filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(user, ".local", "share")), Name))
	a := &archive{dir: dir, named: os.Getenv("OPENCODE_DB"), listed: map[database]listing{}}
	if a.named != "" && !filepath.IsAbs(a.named) {
		a.named = filepath.Join(dir, a.named)
	}
	return a
}

// databases finds opencode.db, and the opencode-CHANNEL.db of any build that is no release.
func (a *archive) databases() (found []database, err error) {
	entries, err := os.ReadDir(a.dir)
	for _, entry := range entries {
		if name := entry.Name(); name == Name+".db" || strings.HasPrefix(name, Name+"-") && strings.HasSuffix(name, ".db") {
			found = append(found, database(filepath.Join(a.dir, name)))
		}
	}
	if _, missing := os.Stat(a.named); missing == nil && !slices.Contains(found, database(a.named)) {
		found = append(found, database(a.named))
	}
	return found, err
}

// stamps gives for each session its size and what changes with it, from indexes and a few rows. A session's own time
// misses changes within a turn; those are to its last messages, since only queued prompts follow a running response.
const stamps = `SELECT id, (SELECT count(*) FROM message WHERE session_id = session.id), concat_ws(' ', time_updated, title,
	(SELECT max(rowid) FROM part WHERE session_id = session.id),
	(SELECT group_concat(time_updated) FROM (SELECT time_updated FROM message WHERE session_id = session.id ORDER BY time_created DESC LIMIT 4))
) FROM session`

const inFamily = ` WHERE id IN (
	WITH RECURSIVE family (id) AS (SELECT ? UNION SELECT child.id FROM session child JOIN family ON child.parent_id = family.id) SELECT id FROM family
)`

// List implements deck.Archive.
func (a *archive) List(ctx context.Context, found func(deck.Transcript)) (unreadable int) {
	databases, err := a.databases()
	if err != nil && !os.IsNotExist(err) {
		unreadable++
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, db := range databases {
		now := listing{of: db.state()}
		if last, ok := a.listed[db]; ok && last.of == now.of {
			now = last
		} else if now.transcripts, err = a.list(ctx, db, stamps); err != nil {
			unreadable++
			continue
		}
		if now.of.settled() {
			a.listed[db] = now
		}
		for _, transcript := range now.transcripts {
			found(transcript)
		}
	}
	return unreadable
}

// ListSession implements deck.Archive.
func (a *archive) ListSession(ctx context.Context, session string, _ deck.Seat, found func(deck.Transcript)) {
	databases, _ := a.databases() // List counts what cannot be read.
	for _, db := range databases {
		transcripts, _ := a.list(ctx, db, stamps+inFamily, session)
		for _, transcript := range transcripts {
			found(transcript)
		}
	}
}

func (a *archive) list(ctx context.Context, db database, query string, args ...any) (transcripts []deck.Transcript, err error) {
	err = a.open.view(ctx, db, func(tx *sql.Tx) error {
		var id, marks string
		var messages int64
		transcripts = nil
		return each(ctx, tx, query, args, []any{&id, &messages, &marks}, func() {
			hash := fnv.New64a()
			fmt.Fprint(hash, messages, marks)
			transcripts = append(transcripts, deck.Transcript{
				Name: id + "@" + string(db), Size: messages * messageBytes, Stamp: int64(hash.Sum64()), //nolint:gosec // Any bits will do.
			})
		})
	})
	return transcripts, err
}

// Read implements deck.Archive.
func (a *archive) Read(ctx context.Context, scan *deck.Scan) error {
	defer scan.Advance(scan.Size)
	id, path, _ := strings.Cut(scan.Name, "@")
	before := *scan
	return a.open.view(ctx, database(path), func(tx *sql.Tx) error {
		scan.Cursor, scan.Faults = before.Cursor, before.Faults
		return (&storedSession{Scan: scan, tx: tx, id: id}).read(ctx)
	})
}
