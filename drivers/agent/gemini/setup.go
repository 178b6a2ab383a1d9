package gemini

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/hookfile"
	"deckd/drivers/safefile"
)

type setup struct{ file hookfile.File }

func newSetup(home connect.Home) connect.Agent { return setup{settingsFile(home)} }

func settingsFile(home connect.Home) hookfile.File {
	hook := hookfile.Guarded(home.Hook, Name, home.State)
	hook.Name = "deckd" // Else Gemini CLI shows the whole command while it runs.
	return hookfile.File{Path: filepath.Join(folder(), "settings.json"), Hook: hook, Comments: true, Receipts: filepath.Join(home.Data, "gemini-hooks.json")}
}

func (setup) Name() string { return "Gemini CLI" }

// Found goes by the settings, since other programs of Google's make the folder too. On Windows, hooks would run in PowerShell.
func (s setup) Found() bool {
	_, err := exec.LookPath(Name)
	return runtime.GOOS != "windows" && filepath.IsAbs(s.file.Path) && (err == nil || safefile.Exists(s.file.Path))
}

func (setup) Switches() []connect.Switch { return nil }

func (s setup) Connect(_ context.Context, plan *connect.Plan, _ []string) error {
	changes, err := s.file.Check(hookEvents)
	if err != nil {
		return fmt.Errorf("%w; correct that and run setup again", err)
	}
	state, err := s.file.Inspect()
	if state.Disabled {
		plan.Notes = append(plan.Notes, "Gemini CLI runs none of deckd's hooks until you change hooksConfig in "+s.file.Path+".")
	}
	if changes {
		plan.Add(fmt.Sprintf("Add %s for Gemini CLI to %s", deck.Count(len(hookEvents), "hook"), s.file.Path), func(context.Context) error { return s.file.Set(hookEvents) })
	}
	return err
}

func (s setup) Disconnect(plan *connect.Plan) error { return s.file.PlanRemoval(plan) }

func (s setup) Check(context.Context) (findings []connect.Finding, hooked bool) {
	state, err := s.file.Inspect()
	missing := slices.DeleteFunc(slices.Clone(hookEvents), func(event string) bool { return slices.Contains(state.Right, event) })
	finding := connect.Finding{Level: connect.Fault, Fix: "run `deckctl setup`"}
	switch {
	case err != nil:
		finding.Code, finding.Cause, finding.Private = "gemini_settings_unreadable", "Gemini CLI's settings.json cannot be read", err.Error()
		if syntax, ok := errors.AsType[*hookfile.SyntaxError](err); ok {
			finding.Cause += fmt.Sprintf(" at line %d", syntax.Line)
		}
		finding.Fix = "correct the file, then " + finding.Fix
	case len(state.Present) == 0:
		finding.Code, finding.Cause = "gemini_hooks_missing", "Gemini CLI has none of deckd's hooks"
	case state.Disabled:
		finding.Code, finding.Cause, finding.Fix = "gemini_hooks_disabled", "hooksConfig silences deckd's hooks in Gemini CLI", "change it in settings.json"
	case len(missing) > 0:
		finding.Code, finding.Cause = "gemini_hooks_incomplete", "Gemini CLI lacks these hooks, or has them altered: "+strings.Join(missing, ", ")
	default:
		finding = connect.Finding{Code: "gemini_hooks", Level: connect.OK, Cause: "Gemini CLI has " + deck.Count(len(hookEvents), "hook")}
	}
	return []connect.Finding{finding}, len(state.Present) > 0
}

func gaps(home connect.Home) []deck.Gap {
	if _, err := exec.LookPath(Name); err != nil && !safefile.Exists(settingsFile(home).Path) {
		return nil
	}
	hooks := deck.Gap{Why: "it runs no hooks in a folder that you have not trusted"}
	if fault := settingsFile(home).Skips("BeforeTool", home.Hook); fault != "" {
		hooks = deck.Gap{Why: fault, Fix: "run `deckctl setup`, then `deckctl doctor`"}
	}
	return []deck.Gap{
		hooks,
		{Why: "in a chat, a deny reaches only the calls that it asks about"},
		{Kind: deck.UseRead, Why: "a file that a prompt names with @ is read without a hook"},
		{Kind: deck.UseFetch, Why: "in a chat, it shows only the first 100 characters of what it is to fetch"},
	}
}
