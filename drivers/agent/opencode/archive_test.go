package opencode

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	_ "modernc.org/sqlite"
	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/drivers/agent/archivetest"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "20")
	_ = flag.Set("rapid.nofailfile", "true")
}

type fataler interface {
	Helper()
	Fatal(...any)
}

// store writes as opencode does.
type store struct {
	t fataler
	*archive
	db    *sql.DB
	index archivetest.Index
	now   int64
}

func newStore(t testing.TB) *store {
	dir := filepath.Join(t.TempDir(), "my data?#%")
	s := &store{t: t, archive: &archive{dir: dir, listed: map[database]listing{}}, now: 1_750_000_000_000}
	s.must(os.Mkdir(dir, 0o700))
	var err error
	s.db, err = sql.Open("sqlite", database(filepath.Join(dir, "opencode.db")).url()+"?_pragma=journal_mode(WAL)&_pragma=synchronous(OFF)")
	s.must(err)
	t.Cleanup(func() { s.db.Close() })
	const times = "time_created INTEGER, time_updated INTEGER"
	s.exec(`CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, ` + times + `, cost REAL DEFAULT 0);
		CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, ` + times + `, data TEXT);
		CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, ` + times + `, data TEXT)`)
	return s
}

func (s *store) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *store) same(what string, got, want any) {
	s.t.Helper()
	if !reflect.DeepEqual(got, want) {
		s.t.Fatal(fmt.Sprintf("%s:\n got %#v\nwant %#v", what, got, want))
	}
}

func (s *store) exec(query string, args ...any) {
	s.t.Helper()
	_, err := s.db.Exec(query, args...)
	s.must(err)
}

func (s *store) id(prefix string) string {
	s.now += 25_000
	return fmt.Sprint(prefix, "_", s.now)
}

func (s *store) session(parent any) string {
	id := s.id("ses")
	s.exec(`INSERT INTO session VALUES (?, ?, '/srv/app', 'New session - 2026-01-01T00:00:00.000Z', ?3, ?3, 0)`, id, parent, s.now)
	return id
}

func (s *store) message(session, role, fields string, parts ...string) string {
	id := s.id("msg")
	s.exec(`INSERT INTO message VALUES (?, ?, ?3, ?3, ?4)`, id, session, s.now, fmt.Sprintf(`{"role":%q,"time":{"created":%d}%s}`, role, s.now, fields))
	for _, part := range parts {
		s.part(session, id, part)
	}
	return id
}

func (s *store) part(session, message, data string) string {
	id := s.id("prt")
	s.exec(`INSERT INTO part VALUES (?, ?, ?, ?4, ?4, ?5)`, id, message, session, s.now, data)
	return id
}

func (s *store) patch(table, id, fields string) {
	s.now += 25_000
	s.exec(`UPDATE `+table+` SET data = json_patch(data, ?), time_updated = ? WHERE id = ?`, "{"+fields+"}", s.now, id)
}

func (s *store) fork(source string) string {
	id := s.session(nil)
	s.exec(`INSERT INTO message SELECT ?1 || id, ?1, time_created, ?2, data FROM message WHERE session_id = ?3`, id, s.now, source)
	s.exec(`INSERT INTO part SELECT ?1 || id, ?1 || message_id, ?1, ?2, ?2, data FROM part WHERE session_id = ?3`, id, s.now, source)
	return id
}

func (s *store) sweep() (changed int) {
	s.t.Helper()
	changed, err := s.index.Sweep(s.archive)
	s.must(err)
	return changed
}

func text(words string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, words) }

const billed = `"modelID":"m","cost":0.25,"tokens":{"total":1055,"input":600,"output":40,"reasoning":10,"cache":{"read":400,"write":5}}`

func times(n int64) deck.Tokens {
	return deck.Tokens{Input: 600 * n, Output: 50 * n, CacheRead: 400 * n, CacheWrite: 5 * n}
}

func TestAStoredConversation(t *testing.T) {
	s := newStore(t)
	root := s.session(nil)
	s.message(root, "user", `,"summary":{"diffs":[]}`, text("Fix it."), `{"type":"text","synthetic":true,"text":"The file holds"}`)
	paid := s.message(root, "assistant", ","+billed, `{"type":"reasoning","text":"Hm."}`,
		`{"type":"tool","tool":"read","state":{"status":"completed","input":{"filePath":"/srv/app/a.go","limit":20}}}`)
	child := s.session(s.session(root))
	s.message(child, "assistant", ","+billed, text("Found."))
	s.message(root, "assistant", `,"summary":true,`+billed, text("So far"))
	// From an older release, whose output holds the reasoning.
	s.message(root, "assistant", `,"tokens":{"total":1055,"input":600,"output":50,"reasoning":10,"cache":{"read":400,"write":5}}`, text("Fixed."))
	fork := s.fork(root)
	s.exec(`UPDATE session SET title = 'The fix', cost = 0.5 WHERE id IN (?, ?)`, root, child)
	s.sweep()

	s.same("usage", s.index.Sums(archivetest.BySession), map[string]deck.Tokens{root: times(4)})
	s.same("own cost", s.index.Responses[paid].OwnCost, deck.Dollars(0.25))
	s.same("about", s.index.About, map[string]deck.About{root: {Cwd: "/srv/app", Title: "The fix", AgentCost: deck.Dollars(0.5)}, fork: {Cwd: "/srv/app"}})
	s.same("story", s.index.Story(root), []string{"user: Fix it.", "read: a.go", "| agent: Found.", "agent: Fixed."})
	s.same("the fork's", s.index.Story(fork), []string{"user: Fix it.", "read: a.go", "agent: Fixed."})
	listed := 0
	s.ListSession(t.Context(), root, deck.Seat{}, func(deck.Transcript) { listed++ })
	s.same("transcripts of the live session", listed, 3)
}

// Sessions, subagents and forks take turns, and a scan can come between any two writes.
func TestScansAtAnyMomentAddUpToTheWhole(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := newStore(t)
		s.t = r
		sessions, want := []string{s.session(nil)}, map[string]int64{}
		roots := map[string]string{sessions[0]: sessions[0]}
		perhapsSweep := func() {
			if rapid.IntRange(0, 3).Draw(r, "scan") == 0 {
				s.sweep()
			}
		}
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 5), 1, 8).Draw(r, "steps") {
			switch session := rapid.SampledFrom(sessions).Draw(r, "session"); step {
			case 0:
				id := s.fork(session)
				sessions, roots[id] = append(sessions, id), id
			case 1:
				id := s.session(session)
				sessions, roots[id] = append(sessions, id), roots[session]
			default:
				message := s.message(session, "assistant", `,"tokens":{"input":0}`)
				reply := s.part(session, message, text(""))
				call := s.part(session, message, `{"type":"tool","tool":"bash","state":{"status":"pending","input":{}}}`)
				s.message(session, "user", "", text("And then?"))
				perhapsSweep()
				s.patch("part", reply, `"text":"Testing."`)
				s.patch("part", call, `"state":{"status":"running","input":{"command":"make"}}`)
				perhapsSweep()
				s.patch("message", message, billed)
				want[roots[session]]++
			}
			perhapsSweep()
		}
		s.sweep()
		s.same("transcripts that changed by themselves", s.sweep(), 0)
		var whole archivetest.Index
		_, err := whole.Sweep(s.archive)
		s.must(err)
		for _, session := range sessions {
			s.same("usage", s.index.Sums(archivetest.BySession)[session], times(want[session]))
			s.same("story", s.index.Story(session), whole.Story(session))
		}
	})
}

func TestBadRowsAreCountedOnceAndCostNothingElse(t *testing.T) {
	s := newStore(t)
	s.exec(`ALTER TABLE session DROP COLUMN cost`)
	s.exec(`INSERT INTO session VALUES ('a', 'b', '/', '', 1, 1), ('b', 'a', '/', '', 2, 2), ('orphan', 'gone', '/', '', 3, 3)`)
	s.message("a", "assistant", `,"tokens":{`)
	s.message("b", "assistant", ","+billed, `{"type":"hologram"}`, `{"type":"text","text":"caf`+"\xe9"+`"}`, "")
	s.sweep()
	s.message("b", "assistant", ","+billed)
	s.message("orphan", "assistant", ","+billed)
	s.sweep()
	s.same("usage", s.index.Sums(archivetest.BySession), map[string]deck.Tokens{"b": times(2), "gone": times(1)})
	s.same("faults", s.index.Faults(), deck.Faults{Malformed: 2, Unknown: 1, InvalidText: 1})
}

func TestAClosedDatabaseIsReadOnceAndLeftAsItWas(t *testing.T) {
	s := newStore(t)
	root := s.session(nil)
	s.message(root, "assistant", ","+billed)
	s.must(s.db.Close())
	path, then := filepath.Join(s.dir, "opencode.db"), time.Now().Add(-time.Hour)
	s.must(os.Chtimes(path, then, then))
	before := database(path).state()
	content, err := os.ReadFile(path)
	s.must(err)
	s.must(os.WriteFile(filepath.Join(s.dir, "opencode-dev.db"), content, 0o600))
	s.must(os.WriteFile(filepath.Join(s.dir, "opencode-cut.db"), content[:len(content)/3], 0o600))

	s.same("changed", s.sweep(), 2)
	s.same("usage", s.index.Sums(archivetest.BySession), map[string]deck.Tokens{root: times(1)})
	s.same("unreadable", s.index.Unreadable, 1)
	s.same("state", database(path).state(), before)
	files, err := os.ReadDir(s.dir)
	s.must(err)
	s.same("files", len(files), 3)

	s.open.close()
	// Only a listing that opens the file could see this.
	s.must(os.WriteFile(path, make([]byte, len(content)), 0o600))
	s.must(os.Chtimes(path, then, then))
	s.same("changed", s.sweep(), 0)
	s.same("unreadable", s.index.Unreadable, 1)
}
