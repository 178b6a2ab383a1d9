package ops

import "deckd/actors/deck"

// RuleRef names a rule by its id or a unique prefix of it.
type RuleRef struct {
	ID string `json:"-" path:"id"`
}

// RuleTest is a call to try the rules on.
type RuleTest struct {
	Call   string `json:"call" doc:"A shell command, or edit:PATH, read:PATH, fetch:URL or mcp:SERVER/TOOL."`
	Folder string `json:"folder,omitempty" doc:"Where the session is. Without one it is in no project."`
}

// The operations on rules. A hub has no say in them.
var (
	ListRules = declare[None, []deck.Rule](Spec{
		Name: "listRules", Route: "GET /v1/rules", Scope: deck.ScopeView, Agent: true,
		Doc: "List the rules, oldest first.",
	})
	AddRule = declare[deck.NewRule, deck.Rule](Spec{
		Name: "addRule", Route: "POST /v1/rules", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Add a rule, or return the one that says the same. It holds from the next call on.",
	})
	RemoveRule = declare[RuleRef, deck.Rule](Spec{
		Name: "removeRule", Route: "DELETE /v1/rules/{id}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Remove a rule.",
	})
	TestRules = declare[RuleTest, deck.RuleTrial](Spec{
		Name: "testRules", Route: "POST /v1/rules/test", Scope: deck.ScopeView, Agent: true,
		Doc: "Say what the rules would do with a call, and where a deny is not enforced. Over TCP, no link in its paths is followed.",
	})
	SuggestRules = declare[None, []deck.Suggestion](Spec{
		Name: "suggestRules", Route: "GET /v1/rules/suggestions", Scope: deck.ScopeView, Agent: true,
		Doc: "Propose narrow allows for what people keep approving.",
	})
	ListRuleProjects = declare[None, []string](Spec{
		Name: "listRuleProjects", Route: "GET /v1/rules/projects", Scope: deck.ScopeView, Agent: true,
		Doc: "List the projects that a caller on TCP may name in a rule or a test.",
	})
)
