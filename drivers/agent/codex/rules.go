package codex

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/connect"
	"deckd/drivers/program"
)

// use describes a hook's call for rules, or is nil for a tool that none can name.
func (p *payload) use() *deck.Use {
	// The payload names neither the call's folder nor its shell.
	use := &deck.Use{Folder: p.Cwd, Workdir: p.Workspace, Beyond: "Codex does not tell its hook where the call runs"}
	switch p.Tool {
	case shellTool:
		use.Kind, use.Targets = deck.UseShell, []string{p.arguments.Command}
	case patchTool:
		use.Kind, use.Targets = deck.UseEdit, patchedFiles(p.arguments.Command)
	case "view_image":
		use.Kind, use.Targets = deck.UseRead, []string{p.arguments.Path}
	default:
		use.Kind, use.Targets, use.Beyond = deck.UseMCP, deck.MCPTargets(p.Tool), ""
	}
	if len(use.Targets) == 0 {
		return nil
	}
	return use
}

// gate asks whether a call may run. The link reports it, but hears of it too late to stop it.
func (p *payload) gate(hook deck.Hook) deck.Report {
	start := deck.Event{Kind: deck.KindToolStart, At: hook.At, Call: p.call(), Use: p.use()}
	if p.AgentID != "" {
		start.Subagent = subagent(p.AgentID, "")
	}
	return deck.Report{Session: p.Session, Gate: true, Events: []deck.Event{start}}
}

// linkedUse describes a request on the shared server. An ordinary approval may let its command out of the sandbox,
// where the other agents run theirs anyway; one that asks for anything more is a person's to give.
func linkedUse(kind deck.UseKind, r *appserver.Request, targets ...string) *deck.Use {
	use := &deck.Use{Kind: kind, Targets: targets, Workdir: r.Cwd}
	switch {
	case isSet(r.AdditionalPermissions) || r.NetworkApprovalContext.Host != "" || r.GrantRoot != "":
		use.Beyond = "it asks for more than the call"
	case r.ApprovalID != "" || r.EnvironmentID != "" && r.EnvironmentID != "local":
		use.Beyond = "it runs within another command, or in another environment"
	}
	return use
}

const gateEvent = "PreToolUse"

func gaps(own connect.Home) []deck.Gap {
	all := []deck.Gap{
		{Kind: deck.UseShell, Why: "no hook sees what it types into a program that is running, such as a shell"},
		{Kind: deck.UseRead, Why: "it reads text only through shell commands"},
		{Kind: deck.UseFetch, Why: "its web tool runs at the provider, where no hook sees it"},
	}
	if gap := hookGap(own); gap != nil {
		return slices.Insert(all, 0, *gap)
	}
	return all
}

// hookGap says why the hook of setup does not run before each call, or is nil if it does.
func hookGap(own connect.Home) *deck.Gap {
	const onlyAsked = ", so a deny reaches only the calls for which its shared server asks"
	c := setupIn(own)
	state, _ := c.file.Inspect() // Skips tells of an error.
	config, err := readConfig(c.home)
	switch fault := c.file.Skips(gateEvent, own.Hook); {
	case fault != "":
		return &deck.Gap{Why: fault + onlyAsked, Fix: "run `deckctl setup`, then " + trustHooks}
	case err != nil || state.Marked || config.Features.Hooks != nil && !*config.Features.Hooks:
		return &deck.Gap{Why: "its hooks are turned off, or its settings cannot be read" + onlyAsked, Fix: "run `deckctl doctor`"}
	case slices.Contains(config.untrusted(c.file, state), gateEvent):
		return &deck.Gap{Why: "it does not trust deckd's hooks yet" + onlyAsked, Fix: trustHooks}
	}
	return nil
}

// gateOptions give one process the hook that holds its calls to rules and budgets, unless it has that of setup.
// They vouch for this hook alone and write nothing, so the user's own hooks need trust as ever.
func gateOptions(own paths.Paths) ([]string, error) {
	hook := program.In(own.Data, "deckhook")
	hooked := connect.Home{Paths: own, Hook: hook.Copy}
	if runtime.GOOS == "windows" || hookGap(hooked) == nil {
		return nil, nil
	}
	if err := hook.Refresh(); err != nil {
		return nil, deck.Errorf(deck.Conflict, "%v", err)
	}
	command := hookFor(hooked).Command
	quoted, _ := json.Marshal(command) // A string cannot fail, and reads the same as TOML.
	return []string{"-c", fmt.Sprintf(
		`hooks={%s=[{hooks=[{type="command",command=%s}]}],state={"/<session-flags>/config.toml:pre_tool_use:0:0"={trusted_hash=%q}}}`,
		gateEvent, quoted, hookHash("pre_tool_use", command, 0))}, nil
}
