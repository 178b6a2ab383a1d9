package claude

import (
	"cmp"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
)

// use describes the call for rules, or is nil for a tool that none can name.
func (p *payload) use() *deck.Use {
	use := &deck.Use{Folder: p.Cwd}
	var target string
	switch p.Tool {
	case bashTool:
		use.Kind, target = deck.UseShell, p.Input.text("command")
	case powerShellTool, "Monitor":
		use.Kind, target, use.Beyond = deck.UseShell, p.Input.text("command"), "it is no plain shell call"
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		use.Kind, target = deck.UseEdit, p.path()
	case "Read", "NotebookRead":
		use.Kind, target = deck.UseRead, p.path()
	case "Grep", "Glob", "LS", "LSP":
		use.Kind, target, use.Beyond = deck.UseRead, cmp.Or(p.Input.text("path"), p.Input.text("filePath")), deck.Searches
	case "WebFetch":
		use.Kind, target = deck.UseFetch, p.Input.text("url")
	}
	if use.Targets = []string{target}; use.Kind == "" {
		use.Kind, use.Targets = deck.UseMCP, deck.MCPTargets(p.Tool)
	}
	if p.Mode == "plan" {
		use.Beyond = "the session is in plan mode"
	}
	if len(use.Targets) == 0 || use.Targets[0] == "" {
		return nil
	}
	return use
}

func gaps(home connect.Home) []deck.Gap {
	fault := settingsFile(home).Skips("PreToolUse", home.Hook)
	if fault == "" {
		return nil
	}
	return []deck.Gap{{Why: fault + ", so a deny reaches at most the sessions that deckd starts", Fix: "run `deckctl setup`, then `deckctl doctor`"}}
}
