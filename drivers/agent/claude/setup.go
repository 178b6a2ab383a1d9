package claude

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/drivers/agent/claude/settings"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/hookfile"
	"deckd/drivers/safefile"
)

type setup struct{ file hookfile.File }

func newSetup(home connect.Home) connect.Agent { return setup{settingsFile(home)} }

func settingsFile(home connect.Home) hookfile.File {
	dir, _ := filepath.Abs(paths.Claude()) // Without a working folder, the agent is just not found.
	return hookfile.File{
		Path:     filepath.Join(dir, "settings.json"),
		Hook:     settings.Hook(home.Hook, home.State),
		Relay:    settings.Relay(home.Hook, home.State),
		Receipts: filepath.Join(home.Data, "claude-hooks.json"),
	}
}

func (setup) Name() string { return "Claude Code" }

func (c setup) Found() bool {
	_, err := exec.LookPath("claude")
	return filepath.IsAbs(c.file.Path) && (err == nil || safefile.Exists(filepath.Dir(c.file.Path)))
}

// version falls back to the baseline, and then says why.
func (setup) version(ctx context.Context) (version settings.Version, unknown string) {
	version, err := settings.Installed(ctx)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return settings.Baseline, "claude is not on PATH"
	case err != nil:
		return settings.Baseline, "`claude --version` gave no version"
	}
	return version, ""
}

func (c setup) Connect(ctx context.Context, plan *connect.Plan, chosen []string) error {
	if err := c.planHooks(ctx, plan); err != nil {
		return err
	}
	if err := c.planRelay(plan, chosen); err != nil {
		return fmt.Errorf("%w; correct that and run setup again", err)
	}
	return nil
}

func (c setup) planHooks(ctx context.Context, plan *connect.Plan) error {
	version, unknown := c.version(ctx)
	events, name := version.Events(), "Claude Code "+version.String()
	if len(events) == 0 {
		return fmt.Errorf("%s takes no hooks; update it", name)
	}
	changes, err := c.file.Check(events)
	if err != nil {
		return fmt.Errorf("%w; correct that and run setup again", err)
	}
	state, err := c.file.Inspect()
	if state.Disabled {
		plan.Notes = append(plan.Notes, "No hook runs until you remove disableAllHooks from "+c.file.Path+".")
	}
	if err != nil || !changes {
		return err
	}
	if unknown != "" {
		name = "Claude Code"
		plan.Notes = append(plan.Notes, fmt.Sprintf("The version of Claude Code is unknown (%s), so it gets the hooks that every version from %s on takes.", unknown, version))
	} else if !version.Answerable() {
		plan.Notes = append(plan.Notes, name+" is too old for deckd to answer its requests; update it.")
	}
	says := fmt.Sprintf("Add %s for %s to %s", deck.Count(len(events), "hook"), name, c.file.Path)
	if len(state.Present) > 0 {
		says = fmt.Sprintf("Adjust the hooks in %s to the %d for %s", c.file.Path, len(events), name)
	}
	plan.Add(says, func(context.Context) error { return c.file.Set(events) })
	return nil
}

func (c setup) Disconnect(plan *connect.Plan) error { return c.file.PlanRemoval(plan) }

func (c setup) Check(ctx context.Context) (findings []connect.Finding, hooked bool) {
	const rerun = "run `deckctl setup`"
	add := func(code string, level connect.Level, cause, fix string) {
		findings = append(findings, connect.Finding{Code: code, Level: level, Cause: cause, Fix: fix})
	}
	state, err := c.file.Inspect()
	if err != nil {
		cause := "Claude Code's settings.json cannot be read"
		if syntax, ok := errors.AsType[*hookfile.SyntaxError](err); ok {
			cause += fmt.Sprintf(" at line %d", syntax.Line)
		}
		return []connect.Finding{{
			Code: "claude_settings_unreadable", Level: connect.Fault, Cause: cause, Fix: "correct the file, then " + rerun, Private: err.Error(),
		}}, false
	}
	version, unknown := c.version(ctx)
	name := "Claude Code " + version.String()
	if unknown != "" {
		name = "Claude Code"
		add("claude_version_unknown", connect.Warning, "the version of Claude Code is unknown: "+unknown, "put a working claude on PATH, then "+rerun)
	} else if !version.Answerable() {
		add("claude_too_old", connect.Fault, name+" is too old for deckd to answer its requests", "update it, then "+rerun)
	}
	if state.Disabled {
		add("claude_hooks_disabled", connect.Fault, "disableAllHooks silences every hook of Claude Code", "remove it from settings.json")
	}
	missing, unknownToIt := without(version.Events(), state.Right), without(state.Present, version.Events())
	switch {
	case len(state.Present) == 0:
		add("claude_hooks_missing", connect.Fault, name+" has none of deckd's hooks", rerun)
	case len(unknownToIt) > 0 && unknown == "":
		add("claude_hooks_too_new", connect.Fault, fmt.Sprintf("%s may not know %s of deckd's, and then stops at a dialog at each start", name, deck.Count(len(unknownToIt), "hook")), rerun)
	case len(missing) > 0:
		level := connect.Warning // An upgrade brought new events.
		if len(without(missing, settings.Baseline.Events())) < len(missing) {
			level = connect.Fault
		}
		add("claude_hooks_incomplete", level, name+" lacks these hooks, or has them altered: "+strings.Join(missing, ", "), rerun)
	default:
		add("claude_hooks", connect.OK, name+" has "+deck.Count(len(state.Right), "hook"), "")
	}
	return append(findings, relayFinding(state.Relay)), len(state.Present) > 0
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
