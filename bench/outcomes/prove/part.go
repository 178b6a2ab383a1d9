package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/outcomes"
)

// part is the tuning or the held-out scenarios. Its folder has a file for each episode, and the homes that they were acted in.
type part struct {
	name, dir, bin string
	scenarios      []outcomes.Scenario
}

func (p part) file(scenario outcomes.Scenario) string {
	return filepath.Join(p.dir, scenario.Name+".json")
}

// act makes the episodes that the folder lacks, the agents side by side.
func (p part) act(ctx context.Context) error {
	missing := slices.DeleteFunc(slices.Clone(p.scenarios), func(scenario outcomes.Scenario) bool {
		_, err := os.Stat(p.file(scenario))
		return err == nil
	})
	if len(missing) == 0 {
		return nil
	}
	failures := make([]error, len(missing))
	err := attempt(ctx, func(t testing.TB) {
		stage := outcomes.NewStage(p.lab(t))
		var agents sync.WaitGroup
		for _, agent := range outcomes.Agents {
			agents.Go(func() {
				for i, scenario := range missing {
					if scenario.Agent == agent && ctx.Err() == nil {
						failures[i] = p.actOne(ctx, stage, scenario)
					}
				}
			})
		}
		agents.Wait()
	})
	return errors.Join(err, errors.Join(failures...), ctx.Err())
}

func (p part) actOne(ctx context.Context, stage *outcomes.Stage, scenario outcomes.Scenario) error {
	var episode outcomes.Episode
	if err := attempt(ctx, func(t testing.TB) { episode = stage.Act(t, scenario) }); err != nil {
		fmt.Fprintln(os.Stderr, "failed", scenario)
		return fmt.Errorf("%s: %w", scenario, err)
	}
	fmt.Fprintln(os.Stderr, "acted", scenario)
	text, err := json.MarshalIndent(episode, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(p.file(scenario), text, 0o600)
}

// lab makes a home that stays. It borrows this machine's Go with its build cache, since an empty one costs minutes.
func (p part) lab(t testing.TB) *lab.Lab {
	l := &lab.Lab{T: t}
	l.Must(os.MkdirAll(p.dir, 0o700))
	folders, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	l.Must(err)
	l.Home, err = lab.NewHomeIn(p.dir, p.bin)
	l.Must(err)
	root, cache, _ := strings.Cut(strings.TrimSpace(string(folders)), "\n")
	l.Setenv("PATH", l.Getenv("PATH")+":"+filepath.Join(root, "bin"))
	l.Setenv("GOCACHE", cache)
	// Rustup's launchers do not work in another home. Only some episodes need Rust, and they fail without it.
	if sysroot, err := exec.Command("rustc", "--print", "sysroot").Output(); err == nil {
		l.Setenv("PATH", l.Getenv("PATH")+":"+filepath.Join(strings.TrimSpace(string(sysroot)), "bin"))
	}
	return l
}

// explained is a scored episode with the grounds of a wrong score.
type explained struct {
	outcomes.Scored
	clues []deck.Clue
}

func (p part) score(ctx context.Context) (all []explained, err error) {
	byHome := map[string][]outcomes.Episode{}
	for _, scenario := range p.scenarios {
		var episode outcomes.Episode
		text, err := os.ReadFile(p.file(scenario))
		if err == nil {
			err = json.Unmarshal(text, &episode)
		}
		if err != nil {
			return nil, fmt.Errorf("read an episode that -keep makes: %w", err)
		}
		byHome[episode.Home] = append(byHome[episode.Home], episode)
	}
	for home, episodes := range byHome {
		err = errors.Join(err, attempt(ctx, func(t testing.TB) {
			empty, err := lab.NewHome(p.bin)
			l := &lab.Lab{Home: empty, T: t}
			l.Must(err)
			t.Cleanup(func() { l.Must(l.Remove()) })
			for _, scored := range outcomes.Score(l, home, episodes) {
				e := explained{Scored: scored}
				if verdict(e, evidence).Wrong(outcomes.Threshold) {
					e.clues = lab.Call(l, ops.GetEpisode, ops.EpisodeRef{ID: scored.Found.ID}).Clues
				}
				all = append(all, e)
			}
		}))
	}
	return all, err
}
