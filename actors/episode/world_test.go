package episode_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/health"
	"deckd/actors/journal"
	"deckd/actors/ledger"
	"deckd/actors/session/fold"
	"deckd/drivers/git"
	"deckd/drivers/store"
)

// dawn is on a quarter hour, long ago.
var dawn = time.Date(1999, time.March, 1, 9, 0, 0, 0, time.UTC)

func minute(n float64) time.Time { return dawn.Add(time.Duration(n * float64(time.Minute))) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }

// world stands for an agent's transcripts and the ledger, beside a real store.
type world struct {
	*episode.Episodes
	store    *store.Store
	problems *health.Problems

	mu          sync.Mutex
	transcripts map[string]*transcript
	states      map[string]fold.State
	events      int64
}

type transcript struct {
	blocks  []deck.Block
	usage   []ledger.Rollup
	copied  time.Time
	edition ledger.Edition
	fault   func() error
	given   int // blocks, in all readings
}

func newWorld(t *testing.T) *world {
	return worldOn(t, must(store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "deckd.db"))))
}

func worldOn(t *testing.T, s *store.Store) *world {
	t.Cleanup(func() { check(s.Close()) })
	w := &world{store: s, problems: health.New(slog.New(slog.DiscardHandler)), transcripts: map[string]*transcript{}, states: map[string]fold.State{}}
	w.restart()
	return w
}

func (w *world) restart() {
	w.Episodes = episode.New(episode.Options{
		Store: w.store, Ledger: books{w}, Readers: map[string]deck.Rereader{"claude": w}, Agents: []string{"claude"}, Problems: w.problems,
		Live:    func(string) (deck.SessionDetail, bool) { return deck.SessionDetail{}, false },
		Titled:  func(context.Context, string) (string, error) { return "", deck.Errorf(deck.NotFound, "none") },
		History: git.History{}, ProjectOf: git.Project, RepoStamp: git.Stamp, Bulk: func() func() { return func() {} }, Changed: func() {},
	})
}

// change changes a transcript, as the ledger would tell.
func (w *world) change(session string, edit func(*transcript)) {
	w.mu.Lock()
	if w.transcripts[session] == nil {
		w.transcripts[session] = new(transcript)
	}
	edit(w.transcripts[session])
	w.transcripts[session].edition.Entries++
	w.mu.Unlock()
	w.Grown([]string{session})
}

func (w *world) write(session string, blocks ...deck.Block) {
	w.change(session, func(t *transcript) { t.blocks = append(t.blocks, blocks...) })
}

// see commits events of a session, as its actor would.
func (w *world) see(session string, events ...deck.Event) {
	state, known := w.states[session]
	if !known {
		state = fold.New(session, "claude")
	}
	batch := &journal.Batch{}
	for _, event := range events {
		if event.Session = session; event.Source == "" {
			event.Source = deck.FromHook
		}
		var outcome fold.Outcome
		if state, outcome = fold.Apply(state, event); outcome.Effect == fold.Logged {
			w.events++
			outcome.Event.N, outcome.Event.ID = w.events, deck.NewID(event.At)
			batch.Events = append(batch.Events, outcome.Event)
		}
	}
	w.states[session] = state
	batch.Snapshots, batch.ReplayFrom = []journal.Snapshot{{State: &state, First: 1, Through: w.events}}, w.events+1
	check(w.store.Write(context.Background(), batch))
	w.Stir(deck.Placement{Session: session, Agent: "claude", State: state.Shown(), Ended: !state.Live()})
}

// list catches up, and returns a session's episodes, oldest first.
func (w *world) list(session string) []deck.Episode {
	check(w.CatchUp(context.Background()))
	list := must(w.List(context.Background(), episode.Filter{Session: session}))
	slices.Reverse(list)
	return list
}

func (w *world) want(t *testing.T, session string, want ...string) []deck.Episode {
	t.Helper()
	list := w.list(session)
	if got := outline(list); !slices.Equal(got, want) {
		t.Fatalf("the episodes are %q, want %q", got, want)
	}
	return list
}

func outline(episodes []deck.Episode) (lines []string) {
	for _, e := range episodes {
		lines = append(lines, fmt.Sprintf("%s: %d, %s", e.Title, e.Turns, e.Boundary))
	}
	return lines
}

func (w *world) Reread(_ context.Context, past deck.Past, each func(deck.Block) bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.transcripts[past.Session]
	if t == nil {
		return nil
	} else if t.fault != nil {
		return t.fault()
	}
	for _, block := range slices.Backward(t.blocks) {
		if t.given++; !each(block) {
			break
		}
	}
	return nil
}

type books struct{ *world }

func (books) CatchUp(context.Context) error { return nil }

func (books) CatchUpOn(context.Context, []deck.Placement) error { return nil }

func (b books) Editions(context.Context) (map[string]ledger.Edition, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	editions := map[string]ledger.Edition{}
	for session, t := range b.transcripts {
		editions[session] = t.edition
	}
	return editions, nil
}

func (b books) Dossier(_ context.Context, session string, _ time.Time) (ledger.Dossier, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.transcripts[session]
	if t == nil {
		return ledger.Dossier{}, nil
	}
	conversation := deck.Conversation{ID: session, Agent: "claude", Cwd: "/nowhere/app", Project: "/nowhere/app"}
	return ledger.Dossier{Conversation: conversation, Edition: t.edition, Usage: t.usage, CopiedThrough: t.copied}, nil
}

func block(kind deck.BlockKind, at time.Time, text string) deck.Block {
	return deck.Block{ID: fmt.Sprint(kind, at.UnixMilli(), deck.Clip(text, 20)), Kind: kind, At: at, Text: text}
}

func prompt(at float64, text string) deck.Block { return block(deck.UserBlock, minute(at), text) }

func reply(at float64) deck.Block { return block(deck.ReplyBlock, minute(at), "Done.") }

func call(at float64) deck.Block {
	b := block(deck.ToolBlock, minute(at), "")
	b.Tool = deck.ToolCard{Name: "Bash", Activity: deck.Running, Command: "make", Result: deck.Succeeded}
	return b
}

func steer(at float64, text string) deck.Block {
	b := prompt(at, text)
	b.Steers = true
	return b
}

func event(kind deck.Kind, at time.Time, text string) deck.Event {
	return deck.Event{Kind: kind, At: at, Text: text}
}
