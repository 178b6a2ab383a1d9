package opencode

import (
	"cmp"
	"encoding/json"
	"slices"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/ownfile"
)

// use describes the call for rules, or is nil for a tool that none can name.
func (c call) use(dir string) *deck.Use {
	in := c.Input
	use := &deck.Use{Folder: dir}
	switch c.Tool {
	case "bash":
		use.Kind, use.Targets, use.Workdir = deck.UseShell, []string{in["command"]}, in["workdir"]
	case "edit", "write", "multiedit", "apply_patch":
		use.Kind, use.Targets = deck.UseEdit, append(slices.Clip(c.Patched), in["filePath"])
	case "read":
		use.Kind, use.Targets = deck.UseRead, []string{in["filePath"]}
	case "grep", "glob", "list", "lsp":
		use.Kind, use.Targets, use.Beyond = deck.UseRead, []string{in["path"], in["filePath"]}, deck.Searches
	case "webfetch":
		use.Kind, use.Targets = deck.UseFetch, []string{in["url"]}
	default:
		use.Kind, use.Targets = deck.UseMCP, slices.Clone(c.MCP)
	}
	if use.Targets = slices.DeleteFunc(use.Targets, func(target string) bool { return target == "" }); len(use.Targets) == 0 {
		return nil
	}
	return use
}

// askedUse is for a request. opencode asks apart about some things, such as a command that names a folder outside the project.
func (r *record) askedUse() *deck.Use {
	q := &r.Request
	use := r.Call.use(q.Directory)
	if use == nil {
		return nil
	}
	own := map[deck.UseKind][]string{
		deck.UseShell: {"bash"}, deck.UseEdit: {"edit", "external_directory"}, deck.UseRead: {"read", "external_directory"},
		deck.UseFetch: {"webfetch"}, deck.UseMCP: {r.Call.Tool},
	}
	if !slices.Contains(own[use.Kind], q.Permission) {
		use.Beyond = "it asks for more than the call"
	}
	// Another plugin may have changed the call since deckd saw it.
	switch {
	case use.Kind == deck.UseShell && q.Command != "":
		use.Targets = []string{q.Command}
	case use.Kind == deck.UseEdit && len(q.Files) > 0:
		use.Targets = append(use.Targets, q.Files...)
	case q.Filepath != "" && (use.Kind == deck.UseEdit || use.Kind == deck.UseRead):
		use.Targets = append(use.Targets, q.Filepath)
	}
	return use
}

// gate asks whether a call may run. Its link reports it.
func (r *record) gate() deck.Report {
	start := deck.Event{Kind: deck.KindToolStart, Call: r.Call.begun(r.Facts.Directory), Use: r.Call.use(r.Facts.Directory)}
	if r.Subagent != nil {
		start.Subagent = new(r.Subagent.named())
	}
	return deck.Report{Session: r.Session, Gate: true, Events: []deck.Event{start}}
}

// Reply words the answer to a gate, which is all that waits for one.
func (hooks) Reply(_ []byte, directive deck.Directive) ([]byte, error) {
	return json.Marshal(map[string]string{"refusal": cmp.Or(directive.Reason, directive.Refusal)})
}

func gaps(home connect.Home) []deck.Gap {
	gap := deck.Gap{Fix: "run `deckctl setup`, then restart opencode"}
	switch setupIn(home).files().State() {
	case ownfile.Missing, ownfile.Blocked:
		gap.Why = "deckd's plugin is not installed, so a deny reaches only the sessions that deckd starts"
	case ownfile.Outdated:
		gap.Why = "deckd's plugin is from another build or was edited, so it may not ask before each call"
	case ownfile.Current:
		return nil
	}
	return []deck.Gap{gap}
}
