package claude

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"deckd/actors/danger"
	"deckd/actors/deck"
	"deckd/drivers/process"
)

// acceptEdits is what the terminal offers with a plan, though the payload suggests nothing.
var acceptEdits = json.RawMessage(`{"type":"setMode","mode":"acceptEdits","destination":"session"}`)

func (p *payload) request(hook deck.Hook) *deck.Request {
	r := &deck.Request{Kind: deck.PermissionRequest, Tool: p.Tool, Summary: p.summary(p.Cwd)}
	r.Cwd, r.Path, r.Headless = p.Cwd, p.path(), headless(hook.Entrypoint, process.Command(hook.PID))
	r.Blocking = r.Headless || p.AgentID != "" // A subagent shows no dialog while its hook is held.
	if p.AgentID != "" {
		r.Subagent = p.subagent().Name
	}
	switch r.Questions = p.questions(); {
	case len(r.Questions) > 0:
		r.Kind = deck.QuestionRequest
	case p.Tool == planTool:
		r.Kind, r.Plan = deck.PlanRequest, p.Input.text("plan")
		r.Summary = deck.Line(r.Plan, deck.SummaryLimit)
	case p.isShell() && p.Input.text("command") != "":
		p.describeCommand(r)
	case activities[p.Tool] == deck.Editing && r.Path != "":
		r.Dangers = danger.Path(p.absolute(p.path()))
		p.describeEdit(r, hook.Local)
	}
	if r.Kind == deck.PermissionRequest && r.Command == "" && r.Diff == "" && len(p.Input) > 0 {
		r.Input = indented(p.Input)
	}
	for i, suggestion := range p.suggestions() {
		if label := describeGrant(suggestion); label != "" {
			r.Grants = append(r.Grants, deck.Grant{ID: strconv.Itoa(i + 1), Label: label})
		}
	}
	return r
}

// headless reports whether nothing but the hook can answer. The entrypoint alone does not tell:
// a script inherits it from an editor's session, and a host program may show a prompt of its own.
func headless(entrypoint string, command []string) bool {
	prints := strings.HasPrefix(entrypoint, "sdk")
	for i, word := range command {
		if word == "--permission-prompt-tool=stdio" || word == "--permission-prompt-tool" && slices.Index(command[i:], "stdio") == 1 {
			return false
		}
		prints = prints || word == "--print" || printFlag.MatchString(word)
	}
	return prints
}

// printFlag is -p, alone or among other short flags.
var printFlag = regexp.MustCompile(`^-[a-z]?p[a-z]?$`)

func (p *payload) describeCommand(r *deck.Request) {
	r.Command = p.Input.text("command")
	r.Summary, r.Description, r.Editable = r.Command, p.Input.text("description"), true
	if p.Tool == bashTool {
		r.Dangers = danger.Shell(r.Command)
	} else {
		r.Dangers = []string{"PowerShell, which deckd cannot check"}
	}
	if string(p.Input["dangerouslyDisableSandbox"]) == "true" {
		r.Dangers = append(r.Dangers, "runs outside the sandbox")
	}
}

func (p *payload) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Cwd, path)
}

// indented shows the arguments on lines of their own, but nested values compactly:
// indenting every level would grow with the square of the depth.
func indented(input toolInput) string {
	var lines []string
	for _, key := range input.keys() {
		lines = append(lines, "  "+strconv.Quote(key)+": "+string(input[key]))
	}
	return "{\n" + strings.Join(lines, ",\n") + "\n}"
}

func (p *payload) suggestions() []json.RawMessage {
	const maxGrants = 8
	if p.Tool == planTool && len(p.Suggestions) == 0 {
		return []json.RawMessage{acceptEdits}
	}
	return p.Suggestions[:min(len(p.Suggestions), maxGrants)]
}

var grantReach = map[string]string{
	"session":         "for this session",
	"cliArg":          "for this session",
	"localSettings":   "from now on in this project (saved in .claude/settings.local.json)",
	"projectSettings": "from now on for everyone on this project (saved in .claude/settings.json)",
	"userSettings":    "from now on in every project (saved in your Claude settings)",
}

// describeGrant says what a suggestion allows. One that deckd cannot put in words in full is not offered.
func describeGrant(raw json.RawMessage) string {
	var suggestion struct {
		Type, Mode, Behavior, Destination string
		Directories                       []string
		Rules                             []struct{ ToolName, RuleContent string }
	}
	if json.Unmarshal(raw, &suggestion) != nil || grantReach[suggestion.Destination] == "" {
		return ""
	}
	var what string
	switch {
	case suggestion.Type == "setMode" && suggestion.Mode == "acceptEdits":
		what = "Accept all file edits"
	case suggestion.Type == "setMode":
		what = fmt.Sprintf("Switch to %s mode", suggestion.Mode)
	case suggestion.Type == "addDirectories":
		what = "Allow access to " + strings.Join(suggestion.Directories, ", ")
	case suggestion.Type == "addRules" && suggestion.Behavior == "allow":
		var rules []string
		for _, rule := range suggestion.Rules {
			if rule.RuleContent == "" {
				rules = append(rules, "every use of "+rule.ToolName)
			} else {
				rules = append(rules, rule.ToolName+"("+rule.RuleContent+")")
			}
		}
		what = "Allow " + strings.Join(rules, ", ")
	}
	if what == "" || len(what) > deck.PathLimit {
		return ""
	}
	return what + " " + grantReach[suggestion.Destination]
}
