package deck

import (
	"strings"
	"time"
)

// UseKind says what a tool call does, whatever its agent calls the tool.
type UseKind string

// The kinds of use that rules know.
const (
	UseShell UseKind = "shell"
	UseEdit  UseKind = "edit"
	UseRead  UseKind = "read"
	UseFetch UseKind = "fetch"
	UseMCP   UseKind = "mcp"
)

// Values lists every kind of use.
func (UseKind) Values() []UseKind { return []UseKind{UseShell, UseEdit, UseRead, UseFetch, UseMCP} }

// Use is a tool call as rules see it.
type Use struct {
	Kind    UseKind  `json:"kind"`
	Targets []string `json:"targets,omitempty" doc:"Paths, a URL or SERVER/TOOL. A stored request has its command in its own field."`
	Folder  string   `json:"folder,omitempty" doc:"The session's."`
	Workdir string   `json:"workdir,omitempty" doc:"Where the call runs, if it names a folder."`
	Beyond  string   `json:"beyond,omitempty" doc:"Why no rule may allow it."`
	Remote  bool     `json:"remote,omitempty" doc:"It was reported over TCP, so its paths prove nothing."`
}

// Searches is why no rule allows a search.
const Searches = "it may read any file in a folder"

// MCPTargets reads a name of the form mcp__SERVER__TOOL in each way that it can be meant.
func MCPTargets(tool string) (targets []string) {
	name, isMCP := strings.CutPrefix(tool, "mcp__")
	for i := 1; isMCP && i < min(len(name), NameLimit); i++ {
		if strings.HasPrefix(name[i:], "__") {
			targets = append(targets, name[:i]+"/"+name[i+2:])
		}
	}
	return targets
}

// Verdict is what the rules make of a call.
type Verdict string

// The verdicts. A rule gives one of the first two; the third leaves the call to the agent and its user.
const (
	RuleAllows Verdict = "allow"
	RuleDenies Verdict = "deny"
	RuleAsks   Verdict = "ask"
)

// Values lists every verdict.
func (Verdict) Values() []Verdict { return []Verdict{RuleAllows, RuleDenies, RuleAsks} }

// NewRule is what a person asks of a rule.
type NewRule struct {
	Effect     Verdict `json:"effect" doc:"allow or deny."`
	Pattern    string  `json:"pattern" doc:"A shell command with wildcards, or edit:PATH, read:PATH, fetch:HOST or mcp:SERVER/TOOL."`
	Project    string  `json:"project,omitempty" doc:"The project's folder. Give this or everywhere."`
	Everywhere bool    `json:"everywhere,omitempty"`
}

// Rule answers for a person.
type Rule struct {
	ID string `json:"id"`
	NewRule
	By      string    `json:"by" doc:"Who added it."`
	AddedAt time.Time `json:"added_at"`
}

// Ruling is a verdict with its grounds.
type Ruling struct {
	Verdict Verdict `json:"verdict"`
	Why     string  `json:"why" doc:"For a deny, what the agent is told."`
	Rules   []Rule  `json:"rules" doc:"The rule that denies, or those that together allow."`
	// Access is set where that of a session's duty has ruled, and no rule.
	Access Access `json:"-"`
}

const rulePrefix = "rule "

// By names the ruling's rules as who answered.
func (r Ruling) By() string {
	if r.Access != "" {
		return "deckd (" + string(r.Access) + " access)"
	}
	ids := make([]string, len(r.Rules))
	for i, rule := range r.Rules {
		ids[i] = rule.ID
	}
	return rulePrefix + strings.Join(ids, ", ")
}

// Grounds says in short why, for the audit log.
func (r Ruling) Grounds() string {
	switch {
	case r.Verdict != RuleDenies:
		return r.Why
	case r.Access != "":
		return "it may only read"
	}
	return "deny `" + r.Rules[0].Pattern + "`"
}

// ByRule reports whether who answered is a rule.
func ByRule(by string) bool { return strings.HasPrefix(by, rulePrefix) }

// Gap is a case in which a deny is not enforced.
type Gap struct {
	Agent string  `json:"agent,omitempty" doc:"Absent if it holds for all."`
	Kind  UseKind `json:"kind,omitempty" doc:"Absent if it holds for every kind of rule."`
	Why   string  `json:"why"`
	Fix   string  `json:"fix,omitempty"`
}

// RuleTrial is what would happen to a call.
type RuleTrial struct {
	Ruling
	Kind    UseKind `json:"kind"`
	Project string  `json:"project,omitempty"`
	Gaps    []Gap   `json:"gaps" doc:"Where a deny of this kind is not enforced."`
}

// Suggestion is a rule that would have spared people some approvals.
type Suggestion struct {
	NewRule
	Approvals int    `json:"approvals"`
	Command   string `json:"command" doc:"The deckctl command that adds it, quoted for a shell."`
}
