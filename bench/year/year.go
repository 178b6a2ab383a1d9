// Package year builds the store of a long time of heavy use, far faster than hooks could fill it.
//
// Usage, history and episodes are what deckd itself makes of generated transcripts. Events, requests and the audit log
// are copies of one session that deckd has recorded.
package year

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/corpus"
	"deckd/bench/lab"
	"deckd/config/paths"
)

// Shape is the size of a store. Sessions is a multiple of corpus.WorkRepos.
type Shape struct{ Sessions, Days, EpisodesEach, EventsEach int }

// Store is a folder with deckd's state, and the transcripts and repositories that it names. It cannot be moved.
type Store struct {
	Dir   string
	Shape Shape
	// Sessions are ended, the oldest first. Long is one more, which was resumed beside all of them.
	Sessions []corpus.Worked
	Long     string
	// Request is settled, and Task is done.
	Request, Task string
	Events        int64
}

// ClaudeDir stands for CLAUDE_CONFIG_DIR.
func (s *Store) ClaudeDir() string { return filepath.Join(s.Dir, "claude") }

// Paths are those of deckd's state.
func (s *Store) Paths() paths.Paths { return paths.In(filepath.Join(s.Dir, "deckd")) }

// Open returns the store in dir, which it builds with the programs in bin unless dir exists.
func Open(ctx context.Context, dir, bin string, shape Shape, seed uint64) (*Store, error) {
	s, manifest := &Store{Dir: dir, Shape: shape}, filepath.Join(dir, "store.json")
	if err := os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
		text, err := os.ReadFile(manifest)
		if err != nil || json.Unmarshal(text, s) != nil || s.Shape != shape || s.Dir != dir {
			return nil, fmt.Errorf("%s holds no whole store of this size; remove it", dir)
		}
		return s, nil
	} else if err != nil {
		return nil, err
	}
	if err := s.build(ctx, bin, seed); err != nil {
		return nil, err
	}
	text, err := json.Marshal(s)
	return s, errors.Join(err, os.WriteFile(manifest, text, 0o600))
}

func (s *Store) build(ctx context.Context, bin string, seed uint64) (err error) {
	span := corpus.Span{Episodes: s.Shape.Sessions * s.Shape.EpisodesEach, Days: s.Shape.Days, PerSession: s.Shape.EpisodesEach}
	if s.Sessions, err = corpus.WriteSpan(s.ClaudeDir(), filepath.Join(s.Dir, "code"), span, seed); err != nil {
		return err
	}
	slices.SortStableFunc(s.Sessions, func(a, b corpus.Worked) int { return a.Start.Compare(b.Start) })
	model, err := record(ctx, bin, s.Shape.EventsEach)
	if err != nil {
		return fmt.Errorf("record a session: %w", err)
	}
	if err := s.readTranscripts(ctx, bin); err != nil {
		return fmt.Errorf("read the transcripts: %w", err)
	}
	return s.fill(ctx, model)
}

// withDeckd runs some calls on a deckd of their own, and stops it.
func withDeckd(home *lab.Home, calls func() error) error {
	daemon, err := home.StartDaemon()
	if err != nil {
		return err
	}
	return errors.Join(calls(), daemon.Stop())
}

// readTranscripts also adds a memory for every twenty sessions.
func (s *Store) readTranscripts(ctx context.Context, bin string) error {
	home, err := lab.NewHome(bin)
	if err != nil {
		return err
	}
	home.Setenv("CLAUDE_CONFIG_DIR", s.ClaudeDir())
	err = withDeckd(home, func() error {
		_, err := client.Call(ctx, home.Client, ops.GetScorecard, ops.ScorecardQuery{})
		for i := 0; err == nil && i < s.Shape.Sessions/20; i++ {
			text := fmt.Sprintf("The importer needs %s and %s before %s.", corpus.Word(i), corpus.Word(3*i+1), corpus.Word(7*i+2))
			_, err = client.Call(ctx, home.Client, ops.AddMemory, deck.NewMemory{Text: text, Tags: []string{"importer"}})
		}
		return err
	})
	if err == nil {
		err = os.CopyFS(s.Paths().State, os.DirFS(home.Paths.State))
	}
	return errors.Join(err, home.Remove())
}
