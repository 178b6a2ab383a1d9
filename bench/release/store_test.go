package release

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
	"deckd/drivers/store"
	"deckd/drivers/store/storetest"
)

const (
	storeFile    = "store.tar.gz" // as `deckctl backup` writes it
	expectedFile = "expected.json"
	password     = "the fixture's password"
)

// expected is what a fixture gave when it was recorded. A later release may add fields, and must keep these.
type expected struct {
	Token string         `json:"token"` // of this store alone
	API   map[string]any `json:"api"`   // by path
	Store map[string]any `json:"store"` // by the names of unlisted
}

func TestEarlierStoresOpenWhole(t *testing.T) {
	t.Parallel()
	fixtures, _ := filepath.Glob(filepath.Join(lab.Root(), "bench/release/testdata/*"))
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture)+" in place", func(t *testing.T) {
			t.Parallel()
			l, fresh := unpacked(t, fixture), lab.New(t)
			wantRowsKept(l)
			wantWhole(l, fixture)
			l.Must(fresh.Deckd().Stop())
			for old, current := range map[string]string{l.Paths.Database(): fresh.Paths.Database(), l.Paths.History(): fresh.Paths.History()} {
				if differs := difference("schema", schema(l, current), schema(l, old), true); differs != "" {
					t.Errorf("%s differs from a fresh store, so a migration is missing: %s", filepath.Base(old), differs)
				}
			}
		})
		t.Run(filepath.Base(fixture)+" in PostgreSQL", func(t *testing.T) {
			t.Parallel()
			l, database := unpacked(t, fixture), storetest.Postgres(t)
			l.Deckctl("migrate", "--to", database)
			l.Setenv("DECKD_DATABASE_URL", database)
			wantWhole(l, fixture)
		})
	}
}

func unpacked(t *testing.T, fixture string) *lab.Lab {
	l := lab.New(t)
	l.Env = append(l.Env, "DECKD_MACHINE=desk", "DECKD_RETENTION=off", "DECKD_LOOPBACK=true", "TZ=UTC")
	run(l, need.Program(t, "tar"), "-xzf", filepath.Join(fixture, storeFile), "-C", l.Paths.State)
	return l
}

func wantWhole(l *lab.Lab, fixture string) {
	var want expected
	l.Must(json.Unmarshal([]byte(l.Read(filepath.Join(fixture, expectedFile))), &want))
	if differs := difference("store", want.Store, unlisted(l), false); differs != "" {
		l.T.Error(differs)
	}
	daemon := l.Deckd()
	for path, value := range want.API {
		if differs := difference(path, value, get(l, daemon.URL+path, want.Token), false); differs != "" {
			l.T.Error(differs)
		}
	}
	_, err := client.Call(l.T.Context(), client.Remote(daemon.URL, ""), ops.RedeemPassword, ops.PasswordGuess{Password: password})
	l.Must(err)
	if added := l.AddTask(deck.NewTask{Title: "Later", Workspace: deck.InScratch}); want.API["/v1/tasks/"+added.ID] != nil {
		l.T.Errorf("a new task got the id %s again", added.ID)
	}
	l.Must(daemon.Stop())
}

func get(l *lab.Lab, url, token string) (value any) {
	l.T.Helper()
	request, err := http.NewRequest(http.MethodGet, url, nil)
	l.Must(err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	l.Must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if l.Must(err); response.StatusCode != http.StatusOK {
		l.T.Errorf("%s: %s %s", url, response.Status, body)
	}
	l.Must(json.Unmarshal(body, &value))
	return value
}

// unlisted reads from the store what the API does not show, or shows only for a while.
func unlisted(l *lab.Lab) (values map[string]any) {
	ctx, open, source := l.T.Context(), store.OpenSQLite, l.Paths.Database()
	if url := l.Getenv("DECKD_DATABASE_URL"); url != "" {
		open, source = store.OpenPostgres, url
	}
	s, err := open(ctx, source)
	l.Must(err)
	defer s.Close()
	must := func(value any, err error) any {
		l.Must(err)
		return value
	}
	first := func(statement string) string { return query(l, l.Paths.Database(), statement)[0] }
	episode := first(`SELECT episode FROM reference_verdicts ORDER BY episode`)
	text, err := json.Marshal(map[string]any{
		"alerts":             must(s.Alerts(ctx)),
		"episode":            must(s.Episode(ctx, episode)),
		"episode bookmarks":  must(s.EpisodeBookmarks(ctx)),
		"judge's tally":      must(s.JudgeTally(ctx)),
		"limits":             must(s.LimitReadings(ctx)),
		"orchestrator":       must(s.Orchestrator(ctx)),
		"placement":          must(s.Placement(ctx, first(`SELECT key FROM placements`))),
		"reference verdicts": must(s.ReferenceVerdicts(ctx, episode)),
		"weather":            must(s.Weather(ctx)),
	})
	l.Must(err)
	l.Must(json.Unmarshal(text, &values))
	return values
}

// difference names the first place where got is not want. Unless exact, got may have further fields.
func difference(place string, want, got any, exact bool) string {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for key, value := range want {
				if differs := difference(place+"."+key, value, got[key], exact); differs != "" {
					return differs
				}
			}
			for key := range got {
				if _, wanted := want[key]; exact && !wanted {
					return place + "." + key + " is not wanted"
				}
			}
			return ""
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				if differs := difference(fmt.Sprintf("%s[%d]", place, i), want[i], got[i], exact); differs != "" {
					return differs
				}
			}
			return ""
		}
	}
	if reflect.DeepEqual(want, got) {
		return ""
	}
	return fmt.Sprintf("%s is %v, want %v", place, got, want)
}

// schema gives each table's and index's definition by its name, without regard to spacing.
func schema(l *lab.Lab, file string) map[string]any {
	definitions := map[string]any{}
	for _, row := range query(l, file, `SELECT name || ' ' || sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_stat*'`) {
		words := strings.Fields(row)
		definitions[words[0]] = strings.Join(words[1:], " ")
	}
	return definitions
}

// rowCounts leaves out SQLite's own tables.
func rowCounts(l *lab.Lab) map[string]int {
	counts := map[string]int{}
	for _, file := range []string{l.Paths.Database(), l.Paths.History()} {
		for _, table := range query(l, file, `SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'`) {
			counts[table] = len(query(l, file, `SELECT 1 FROM `+table))
		}
	}
	return counts
}

// wantRowsKept migrates the store with no deckd, which would tidy it. That also covers the tables that no reading shows.
func wantRowsKept(l *lab.Lab) {
	before := rowCounts(l)
	core, err := store.OpenSQLite(l.T.Context(), l.Paths.Database())
	l.Must(err)
	history, err := store.OpenSQLiteHistory(l.T.Context(), l.Paths.History())
	l.Must(errors.Join(err, core.Close()))
	l.Must(history.Close())
	for table, count := range rowCounts(l) {
		if count < before[table] {
			l.T.Errorf("%s has %d of its %d rows", table, count, before[table])
		}
	}
}

func query(l *lab.Lab, file, statement string) (column []string) {
	db, err := sql.Open("sqlite", "file:"+file+"?_pragma=busy_timeout(5000)&_pragma=query_only(1)")
	l.Must(err)
	defer db.Close()
	rows, err := db.Query(statement)
	l.Must(err)
	defer rows.Close()
	for rows.Next() {
		var cell string
		l.Must(rows.Scan(&cell))
		column = append(column, cell)
	}
	l.Must(rows.Err())
	return column
}
