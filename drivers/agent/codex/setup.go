package codex

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/hookfile"
	"deckd/drivers/safefile"
)

const (
	approvalsSwitch = "codex-approvals"
	trustHooks      = `start codex and choose to trust them under "Hooks need review", or type /hooks there`
)

var hookEvents = []string{
	"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "Interrupt",
	"SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "SessionEnd",
}

// hookFor makes the hook. Codex runs it in the user's own shell, which may be fish, so the guard gets a shell of its own.
// Each step is an exec, since only the hook's parent tells which process a thread is in.
func hookFor(own connect.Home) hookfile.Hook {
	mark := `exec "$0" codex --state "$1"' ` + hookfile.Quote(own.Hook) + " "
	return hookfile.Hook{
		Command:    `exec /bin/sh -c '[ -x "$0" ] || { cat >/dev/null 2>&1; exit 0; }; ` + mark + hookfile.Quote(own.State),
		Mark:       mark,
		Timeouts:   map[string]int{"PermissionRequest": int((approvalHold + 5*time.Second).Seconds())},
		KeepPlaces: true,
	}
}

type setup struct {
	home  home
	file  hookfile.File
	optIn string
}

func newSetup(own connect.Home) connect.Agent { return setupIn(own) }

func setupIn(own connect.Home) setup {
	home := findHome()
	return setup{home, hookfile.File{
		Path: home.path("hooks.json"), Hook: hookFor(own), Receipts: filepath.Join(own.Data, "codex-hooks.json"),
	}, approvalsFile(own.Paths)}
}

func (setup) Name() string { return "Codex" }

func (setup) Switches() []connect.Switch {
	return []connect.Switch{{
		Name: approvalsSwitch, Help: "also answer Codex sessions outside its shared server; their terminal asks up to 25 s later (=false to end it)",
	}}
}

func (c setup) Found() bool {
	_, err := exec.LookPath(Name)
	return c.home != "" && (err == nil || safefile.Exists(string(c.home)))
}

func (c setup) Connect(_ context.Context, plan *connect.Plan, chosen []string) error {
	if runtime.GOOS == "windows" {
		plan.Notes = append(plan.Notes, "Codex gets no hooks on Windows; deckd follows its rollouts.")
		return nil
	}
	changes, err := c.file.Check(hookEvents)
	if err != nil {
		return fmt.Errorf("%w; correct that and run setup again", err)
	}
	state, err := c.inspect()
	if err != nil {
		return fmt.Errorf("%w; correct that and run setup again", err)
	}
	if changes {
		says := fmt.Sprintf("Add %s for Codex to %s", deck.Count(len(hookEvents), "hook"), c.file.Path)
		if len(state.Present) > 0 {
			says = "Repair deckd's hooks in " + c.file.Path
		}
		plan.Add(says, func(context.Context) error { return c.file.Set(hookEvents) })
	}
	if config, _ := readConfig(c.home); changes || len(config.untrusted(c.file, state)) > 0 { // doctor tells of a broken config.
		plan.Notes = append(plan.Notes, "Codex runs new hooks only once you trust them: "+trustHooks+". A plain `codex` works with deckd without them.")
	}
	if slices.Contains(chosen, "no-"+approvalsSwitch) {
		c.planOptOut(plan)
	} else if slices.Contains(chosen, approvalsSwitch) && !safefile.Exists(c.optIn) {
		plan.Add("Hold the approvals of Codex sessions outside its shared server for up to 25 s, while someone watches deckd",
			func(context.Context) error { return safefile.Write(c.optIn, nil, 0o600) })
	}
	return nil
}

func (c setup) inspect() (hookfile.State, error) {
	state, err := c.file.Inspect()
	if err == nil && state.Marked {
		err = fmt.Errorf("%s, %w", c.file.Path, &hookfile.SyntaxError{Line: 1, Cause: "a byte order mark, which Codex cannot read"})
	}
	return state, err
}

func (c setup) planOptOut(plan *connect.Plan) {
	if safefile.Exists(c.optIn) {
		plan.Add("Stop holding Codex's approvals", func(context.Context) error { return safefile.Remove(c.optIn) })
	}
}

func (c setup) Disconnect(plan *connect.Plan) error {
	c.planOptOut(plan)
	return c.file.PlanRemoval(plan)
}

// Check finds only warnings: the link and the rollouts need no hooks.
func (c setup) Check(ctx context.Context) (findings []connect.Finding, hooked bool) {
	const rerun, without = "run `deckctl setup`", "; outside its shared server, deckd cannot see that a session waits"
	warn := func(code, cause, fix string, err error) {
		findings = append(findings, connect.Finding{Code: code, Level: connect.Warning, Cause: cause, Fix: fix})
		if err != nil {
			findings[len(findings)-1].Private = err.Error()
		}
	}
	name := "Codex"
	if version, err := installedVersion(ctx); err != nil {
		warn("codex_version_unknown", "the version of Codex is unknown", "put a working codex on PATH", err)
	} else if name += " " + version; !isTested(version) {
		warn("codex_version_untested", name+" is not the release that deckd is tested with, "+testedVersion, "nothing, unless its sessions look wrong; then update both", nil)
	}
	if runtime.GOOS == "windows" {
		return findings, false
	}
	state, err := c.inspect()
	config, configErr := readConfig(c.home)
	untrusted := config.untrusted(c.file, state)
	switch {
	case err != nil:
		cause := "Codex's hooks.json cannot be read"
		if syntax, ok := errors.AsType[*hookfile.SyntaxError](err); ok {
			cause += fmt.Sprintf(" at line %d", syntax.Line)
		}
		warn("codex_hooks_unreadable", cause, "correct the file, then "+rerun, err)
	case len(state.Present) == 0:
		warn("codex_hooks_missing", name+" has none of deckd's hooks"+without, rerun, nil)
	case slices.ContainsFunc(hookEvents, func(event string) bool { return !slices.Contains(state.Right, event) }):
		warn("codex_hooks_incomplete", name+" lacks some of deckd's hooks, or has them altered", rerun, nil)
	case configErr != nil:
		warn("codex_config_unreadable", "Codex's config.toml cannot be read, so its trust in deckd's hooks is unknown", "correct the file", configErr)
	case config.Features.Hooks != nil && !*config.Features.Hooks:
		warn("codex_hooks_disabled", name+" has hooks turned off"+without, "remove `hooks = false` from [features] in its config.toml", nil)
	case len(untrusted) > 0:
		warn("codex_hooks_untrusted", fmt.Sprintf("%s skips %d of deckd's hooks, which are not trusted or turned off%s", name, len(untrusted), without), trustHooks, nil)
	default:
		findings = append(findings, connect.Finding{Code: "codex_hooks", Level: connect.OK, Cause: name + " trusts " + deck.Count(len(hookEvents), "hook")})
	}
	return findings, len(state.Present) > 0
}
