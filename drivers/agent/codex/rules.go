package codex

import (
	"slices"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/connect"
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

func gaps(own connect.Home) []deck.Gap {
	const event, onlyAsked = "PreToolUse", ", so a deny reaches only the calls for which its shared server asks"
	all := []deck.Gap{
		{Kind: deck.UseShell, Why: "no hook sees what it types into a program that is running, such as a shell"},
		{Kind: deck.UseRead, Why: "it reads text only through shell commands"},
		{Kind: deck.UseFetch, Why: "its web tool runs at the provider, where no hook sees it"},
	}
	c := setupIn(own)
	state, _ := c.file.Inspect() // Skips tells of an error.
	config, err := readConfig(c.home)
	switch fault := c.file.Skips(event, own.Hook); {
	case fault != "":
		return slices.Insert(all, 0, deck.Gap{Why: fault + onlyAsked, Fix: "run `deckctl setup`, then " + trustHooks})
	case err != nil || state.Marked || config.Features.Hooks != nil && !*config.Features.Hooks:
		return slices.Insert(all, 0, deck.Gap{Why: "its hooks are turned off, or its settings cannot be read" + onlyAsked, Fix: "run `deckctl doctor`"})
	case slices.Contains(config.untrusted(c.file, state), event):
		return slices.Insert(all, 0, deck.Gap{Why: "it does not trust deckd's hooks yet" + onlyAsked, Fix: trustHooks})
	}
	return all
}
