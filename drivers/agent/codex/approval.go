package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"deckd/actors/danger"
	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
)

// propose returns nil for a request that deckd cannot show in full or cannot answer.
func propose(method string, r *appserver.Request, cwd string, patch []appserver.Change) *proposal {
	var p *proposal
	switch method {
	case "item/commandExecution/requestApproval":
		p = proposeCommand(r, cwd)
	case "item/fileChange/requestApproval":
		p = proposePatch(r, cwd, patch)
	case "item/permissions/requestApproval":
		p = proposePermissions(r, cwd)
	case "item/tool/requestUserInput":
		p = proposeQuestions(r)
	case "mcpServer/elicitation/request":
		p = proposeElicitation(r)
	}
	if p != nil {
		p.request.Kind, p.request.Cwd = cmp.Or(p.request.Kind, deck.PermissionRequest), cwd
		p.request.Description = cmp.Or(p.request.Description, r.Reason)
	}
	return p
}

// offer is a grant with the decision that stands for it.
type offer struct {
	label    string
	decision any
}

// decide lists the grants, and words an answer as a decision. Declining lets the turn go on.
func (p *proposal) decide(offers []offer) {
	decisions := map[string]any{"": "accept"}
	for i, wider := range offers {
		id := strconv.Itoa(i + 1)
		p.request.Grants, decisions[id] = append(p.request.Grants, deck.Grant{ID: id, Label: wider.label}), wider.decision
	}
	p.result = func(answer deck.Answer) (object, error) {
		switch {
		case answer.Decision != deck.Allow:
			return object{"decision": "decline"}, nil
		case answer.Command != "" || decisions[answer.Grant] == nil:
			return nil, errors.New("the answer does not fit; give it in the terminal")
		}
		return object{"decision": decisions[answer.Grant]}, nil
	}
}

func commandRequest(command string) deck.Request {
	r := deck.Request{Kind: deck.PermissionRequest, Tool: shellTool}
	if r.Command, r.Dangers = command, danger.Shell(command); runtime.GOOS == "windows" {
		r.Dangers = append(r.Dangers, "PowerShell, which deckd cannot check")
	}
	return r
}

func proposeCommand(r *appserver.Request, cwd string) *proposal {
	host := r.NetworkApprovalContext.Host
	if r.Kind != "" && r.Kind != "command" || r.Command == "" && host == "" {
		return nil
	}
	p := &proposal{
		request: commandRequest(unwrap(r.Command)),
		action:  deck.Digest(shellTool, r.EnvironmentID, cwd, r.Command, host, string(r.AdditionalPermissions)),
	}
	if p.use = linkedUse(deck.UseShell, r, p.request.Command); host != "" {
		p.request.Summary = strings.TrimSuffix("network access to "+host+": "+p.request.Command, ": ")
	}
	if isSet(r.AdditionalPermissions) {
		p.request.Input = jsonl.Indented(r.AdditionalPermissions)
		p.request.Description = strings.TrimSpace("Needs " + describePermissions(r.AdditionalPermissions).summary + ". " + r.Reason)
	}
	var offers []offer
	for _, decision := range r.AvailableDecisions {
		if label := describeDecision(decision); label != "" && len(label) <= deck.PathLimit {
			offers = append(offers, offer{label, decision})
		}
	}
	p.decide(offers)
	return p
}

// describeDecision says what a decision allows beyond this once. One that deckd cannot put in words is not offered.
func describeDecision(raw json.RawMessage) string {
	const saved = " from now on in every project (saved in Codex's rules)"
	if string(raw) == `"acceptForSession"` {
		return "Allow this again for this session"
	}
	var decision struct {
		AcceptWithExecpolicyAmendment struct {
			Prefix []string `json:"execpolicy_amendment"`
		}
		ApplyNetworkPolicyAmendment struct {
			Rule struct{ Action, Host string } `json:"network_policy_amendment"`
		}
	}
	if json.Unmarshal(raw, &decision) != nil {
		return ""
	}
	if prefix := decision.AcceptWithExecpolicyAmendment.Prefix; len(prefix) > 0 {
		return "Allow commands that start with `" + joinWords(prefix) + "`" + saved
	}
	if rule := decision.ApplyNetworkPolicyAmendment.Rule; rule.Action == "allow" {
		return "Allow network access to " + rule.Host + saved
	}
	return ""
}

// joinWords writes a command's words as one would type them.
func joinWords(words []string) string {
	if script, ok := shellScript(words); ok {
		return script
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		text, _ := syntax.Quote(word, syntax.LangBash) // It fails only on a NUL.
		quoted[i] = cmp.Or(text, strconv.Quote(word))
	}
	return strings.Join(quoted, " ")
}

func patchRequest(files []string, cwd, diff string) deck.Request {
	r := deck.Request{Kind: deck.PermissionRequest, Tool: patchTool, Summary: listFiles(files, cwd)}
	if r.Diff, r.Dangers = diff, pathDangers(files, cwd); len(files) == 1 {
		r.Path = files[0]
	}
	return r
}

func pathDangers(files []string, cwd string) (dangers []string) {
	for _, file := range files {
		if !filepath.IsAbs(file) {
			file = filepath.Join(cwd, file)
		}
		dangers = append(dangers, danger.Path(file)...)
	}
	slices.Sort(dangers)
	return slices.Compact(dangers)
}

func proposePatch(r *appserver.Request, cwd string, patch []appserver.Change) *proposal {
	if len(patch) == 0 {
		return nil
	}
	whole, _ := json.Marshal(patch) // Plain strings.
	p := &proposal{
		request: patchRequest(changedFiles(patch), cwd, unifiedDiff(patch, cwd)),
		action:  deck.Digest(patchTool, r.EnvironmentID, r.GrantRoot, string(whole)),
		use:     linkedUse(deck.UseEdit, r, changedFiles(patch)...),
	}
	label := "Allow changes to these files for this session"
	if r.GrantRoot != "" {
		label = "Allow changes under " + deck.Clip(r.GrantRoot, deck.PathLimit) + " for this session"
	}
	p.decide([]offer{{label, "acceptForSession"}})
	return p
}

type permissions struct {
	summary  string
	writable []string
}

func describePermissions(raw json.RawMessage) (described permissions) {
	var asked struct {
		Network    struct{ Enabled bool }
		FileSystem struct {
			Read, Write []string
			Entries     []struct {
				Access string
				Path   struct {
					Path, Pattern string
					Value         struct{ Kind string }
				}
			}
		}
	}
	_ = jsonl.Tolerant(raw, &asked) // The request also shows them as they came.
	var parts []string
	add := func(access, path string) {
		if part := access + " " + path; !slices.Contains(parts, part) && len(parts) < deck.NameLimit {
			parts = append(parts, part)
		}
		if access == "write" {
			described.writable = append(described.writable, path)
		}
	}
	if asked.Network.Enabled {
		add("network", "access")
	}
	for _, path := range asked.FileSystem.Write {
		add("write", path)
	}
	for _, path := range asked.FileSystem.Read {
		add("read", path)
	}
	for _, entry := range asked.FileSystem.Entries {
		add(entry.Access, cmp.Or(entry.Path.Path, entry.Path.Pattern, entry.Path.Value.Kind))
	}
	described.summary = cmp.Or(strings.Join(parts, ", "), "more permissions")
	return described
}

func proposePermissions(r *appserver.Request, cwd string) *proposal {
	if !isSet(r.Permissions) {
		return nil
	}
	asked := describePermissions(r.Permissions)
	p := &proposal{
		request: deck.Request{Tool: "request_permissions", Summary: asked.summary + ", for this turn"},
		action:  deck.Digest("permissions", r.EnvironmentID, cwd, string(r.Permissions)),
		result: func(answer deck.Answer) (object, error) {
			if answer.Decision != deck.Allow {
				return object{"permissions": object{}, "scope": "turn"}, nil
			}
			return object{"permissions": r.Permissions, "scope": cmp.Or(answer.Grant, "turn")}, nil
		},
	}
	p.request.Input, p.request.Dangers = jsonl.Indented(r.Permissions), pathDangers(asked.writable, cwd)
	p.request.Grants = []deck.Grant{{ID: "session", Label: "Allow these permissions for this session"}}
	return p
}

func isSet(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }
