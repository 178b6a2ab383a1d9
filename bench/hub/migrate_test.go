package hub_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/corpus"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/store"
	"deckd/drivers/store/storetest"
)

func TestAMigratedHubReadsTheSameAndGoesOn(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(storetest.Postgres(t))
	hub, follower, worker := lab.New(t), lab.New(t), lab.New(t)
	hub.Must(err)
	query := address.Query()
	query.Set("password", "hush-hush")
	address.RawQuery = query.Encode()
	database := address.String()
	converse := func(name, word string) {
		hub.Write(filepath.Join(hub.ClaudeDir, "projects", "app", name+".jsonl"), strings.NewReplacer("ID", name, "WORD", word).Replace(
			`{"type":"user","sessionId":"ID","uuid":"u-ID","cwd":"/app","timestamp":"2026-01-01T10:00:00Z","message":{"role":"user","content":"Mend the WORD"}}
{"type":"assistant","sessionId":"ID","uuid":"a-ID","requestId":"r-ID","cwd":"/app","timestamp":"2026-01-01T10:00:01Z","message":{"id":"m-ID","role":"assistant","model":"claude-sonnet-4-5","content":[{"type":"text","text":"Done."}],"usage":{"input_tokens":7,"output_tokens":3}}}
`))
	}
	converse("11111111-0000-4000-8000-000000000000", "Brücke 橋梁")
	_, err = corpus.WriteWork(hub.ClaudeDir, t.TempDir(), 3, 1)
	hub.Must(err)
	daemon := hub.Deckd()
	worker.Deckd()
	link := worker.Join(hub, "rack", deck.RelayTerms{URL: daemon.URL})
	own, relayed := payload.NewSession(hub.Work, hub.ClaudeDir), payload.NewSession(worker.Work, worker.ClaudeDir)
	hub.Hook(own.Prompt("on the hub"))
	worker.Hook(relayed.Prompt("before"))
	worker.AwaitEvents(relayed.ID, deck.KindPrompt, 1)
	worker.AwaitRelay()
	hub.AwaitEvents(own.ID, deck.KindPrompt, 1)
	token := lab.Call(hub, ops.CreateToken, ops.NewToken{Name: "script", Scope: deck.ScopeView}).Token
	hub.AddTask(deck.NewTask{Title: "Kept", Workspace: deck.InScratch})
	readings := map[string]string{}
	for line, holds := range map[string]string{
		"log --json " + own.ID: "on the hub", "task show 1 --json": "Kept", "usage --json": "output",
		"history --json brück": "11111111", "history --json 橋梁": "11111111",
	} {
		if readings[line] = hub.Deckctl(strings.Fields(line)...); !strings.Contains(readings[line], holds) {
			t.Fatalf("%s gives %s", line, readings[line])
		}
	}
	// An episode's score moves as its edits are followed, so only what is settled is compared.
	episodes := func() (settled string) {
		for _, episode := range lab.Call(hub, ops.ListEpisodes, ops.EpisodeFilter{}) {
			if strings.Contains(episode.Project, "service") {
				settled += episode.ID + " " + episode.Title + "\n"
			}
		}
		return settled
	}
	hub.Eventually(func() error {
		return lab.Unless(strings.Count(episodes(), "\n") == 3, "the episodes are %s", episodes())
	})
	cut := episodes()
	hub.WantRefused("deckd is running", "migrate", "--to", database)
	daemon.Kill()
	hub.Must(os.RemoveAll(filepath.Join(hub.ClaudeDir, "projects"))) // So that nothing can be read again instead.
	worker.Hook(relayed.Prompt("meanwhile"))

	// A table that does not fit fails the copy when most of it is done.
	conn, err := pgx.Connect(t.Context(), database)
	hub.Must(err)
	defer conn.Close(t.Context())
	sql := func(statement string) {
		_, err := conn.Exec(t.Context(), statement)
		hub.Must(err)
	}
	history, err := store.OpenPostgresHistory(t.Context(), database)
	hub.Must(err)
	hub.Must(history.Close())
	sql(`ALTER TABLE transcripts ADD CONSTRAINT never CHECK (false)`)
	hub.WantRefused("nothing was copied: the table transcripts", "migrate", "--to", database)
	sql(`ALTER TABLE transcripts DROP CONSTRAINT never`)

	file := hub.Paths.Database()
	before := hub.Read(file) + hub.Read(file+"-wal")
	said := hub.Deckctl("migrate", "--to", database)
	if strings.Contains(said, "hush") || !strings.Contains(said, "DECKD_DATABASE_URL") || hub.Read(file)+hub.Read(file+"-wal") != before {
		t.Errorf("it has changed the SQLite store, or said %q", said)
	}
	hub.WantRefused("is not empty", "migrate", "--to", database)

	hub.Setenv("DECKD_DATABASE_URL", database)
	daemon = hub.Deckd()
	for line, want := range readings {
		if got := hub.Deckctl(strings.Fields(line)...); got != want {
			t.Errorf("%s gives\n%s\nand gave\n%s", line, got, want)
		}
	}
	if got := episodes(); got != cut {
		t.Errorf("the episodes are\n%sand were\n%s", got, cut)
	}
	if sessions, err := client.Call(t.Context(), client.Remote(daemon.URL, token), ops.ListSessions, ops.SessionFilter{All: true}); err != nil || len(sessions) != 2 {
		t.Errorf("the token reads %+v, %v", sessions, err)
	}
	converse("22222222-0000-4000-8000-000000000000", "viaduct")
	hub.Eventually(func() error {
		return lab.Unless(strings.Contains(hub.Deckctl("history", "--json", "viaduct"), "22222222") && hub.Deckctl("usage", "--json") != readings["usage --json"], "nothing is added")
	})
	if added := hub.AddTask(deck.NewTask{Title: "New", Workspace: deck.InScratch}); added.ID != "2" {
		t.Errorf("the next task is %s", added.ID)
	}

	follower.Setenv("DECKD_DATABASE_URL", database)
	link.URL = follower.Deckd().URL
	lab.Call(worker, ops.SetRelay, link)
	worker.AwaitEvents(relayed.ID, deck.KindPrompt, 2)
	worker.AwaitRelay()
	var stored int
	hub.Must(conn.QueryRow(t.Context(), `SELECT COUNT(*) FROM relayed_events WHERE data LIKE '%"before"%' OR data LIKE '%"meanwhile"%'`).Scan(&stored))
	if stored != 2 {
		t.Errorf("the hub has %d of the worker's 2 prompts", stored)
	}
	worker.AddTask(deck.NewTask{Title: "Split me", Workspace: deck.InPortfolio})
	awaitTaskNotices(hub, "task-rack/1")
}
