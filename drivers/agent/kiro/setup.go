package kiro

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/hookfile"
	"deckd/drivers/agent/ownfile"
	"deckd/drivers/safefile"
)

const hookSeconds = 5

type setup struct {
	stores
	home connect.Home
}

func newSetup(home connect.Home) connect.Agent { return setup{findStores(), home} }

// path is the file of hooks. Each deckd home has one of its own.
func (s setup) path() string {
	return filepath.Join(s.root, "hooks", "deckd-"+deck.Digest(s.home.Data)[:8]+".json")
}

func (s setup) files() ownfile.Set {
	action := map[string]string{"type": "command", "command": hookfile.Guarded(s.home.Hook, Name, s.home.State).Command}
	var entries []map[string]any
	for _, trigger := range triggers {
		entries = append(entries, map[string]any{"name": "deckd-" + trigger, "description": ownfile.Mark, "trigger": trigger, "action": action, "timeout": hookSeconds})
	}
	content, _ := json.MarshalIndent(map[string]any{"version": "v1", "hooks": entries}, "", "  ") // It holds only strings and numbers.
	return ownfile.Set{Files: map[string][]byte{s.path(): append(content, '\n')}, Receipts: filepath.Join(s.home.Data, "kiro-hooks.json")}
}

func (setup) Name() string { return "Kiro" }

// Found is false on Windows, where the hook's command would not run.
func (s setup) Found() bool {
	_, err := exec.LookPath("kiro-cli")
	return runtime.GOOS != "windows" && filepath.IsAbs(s.root) && (err == nil || safefile.Exists(s.root) || safefile.Exists(string(s.database)))
}

func (setup) Switches() []connect.Switch { return nil }

func (s setup) Connect(_ context.Context, plan *connect.Plan, _ []string) error {
	files := s.files()
	if files.State() == ownfile.Current {
		return nil
	}
	plan.Add(fmt.Sprintf("Write %s for Kiro to %s", deck.Count(len(triggers), "hook"), s.path()), func(context.Context) error { return files.Install() })
	return files.Check()
}

func (s setup) Disconnect(plan *connect.Plan) error { return s.files().PlanRemoval(plan) }

func (s setup) Check(ctx context.Context) (findings []connect.Finding, hooked bool) {
	f, state := connect.Finding{Level: connect.Fault, Fix: "run `deckctl setup`"}, s.files().State()
	switch state {
	case ownfile.Missing:
		f.Code, f.Cause = "kiro_hooks_missing", "Kiro has none of deckd's hooks"
	case ownfile.Blocked:
		f.Code, f.Cause, f.Fix = "kiro_hooks_blocked", "something else is in the place of deckd's hooks for Kiro", f.Fix+", which names it"
	case ownfile.Outdated:
		f.Code, f.Level, f.Cause = "kiro_hooks_altered", connect.Warning, "deckd's hooks for Kiro are from another build, or were edited"
	case ownfile.Current:
		f = connect.Finding{Code: "kiro_hooks", Level: connect.OK, Cause: "Kiro has " + deck.Count(len(triggers), "hook") + ", which only version 3 runs"}
	}
	return []connect.Finding{f, s.checkStores(ctx)}, state == ownfile.Current || state == ownfile.Outdated
}

// checkStores counts files, and opens none.
func (s setup) checkStores(ctx context.Context) connect.Finding {
	var current, older int
	unreadable := listFiles(ctx, s.sessions(), func(file deck.Transcript) {
		if _, subagent, flat := locate(file.Name); flat {
			older++
		} else if !subagent {
			current++
		}
	})
	if unreadable > 0 {
		return connect.Finding{
			Code: "kiro_stores_unreadable", Level: connect.Warning, Fix: "check the permissions in Kiro's sessions folder",
			Cause: fmt.Sprintf("%d of Kiro's files and folders cannot be read", unreadable),
		}
	}
	stored := "no"
	if safefile.Exists(string(s.database)) {
		stored = "a"
	}
	return connect.Finding{
		Code: "kiro_stores", Level: connect.OK,
		Cause: fmt.Sprintf("Kiro keeps %s of version 3, %d of version 2, and %s database", deck.Count(current, "transcript"), older, stored),
	}
}

func gaps(home connect.Home) []deck.Gap {
	if !newSetup(home).Found() {
		return nil
	}
	return []deck.Gap{{Why: "deckd only watches it"}}
}
