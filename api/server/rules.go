package server

import (
	"cmp"
	"fmt"

	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeRules() {
	describe := func(rule deck.NewRule) string {
		return fmt.Sprintf("%s `%s` (%s)", rule.Effect, rule.Pattern, cmp.Or(rule.Project, "everywhere"))
	}
	handle(r, ops.ListRules, func(*call, ops.None) ([]deck.Rule, error) { return r.Rules.List(), nil })
	handle(r, ops.AddRule, func(c *call, in deck.NewRule) (deck.Rule, error) {
		rule, err := r.Rules.Add(c.ctx, c.By.Name, in, c.conn.unix != nil)
		c.target, c.detail = rule.ID, describe(cmp.Or(rule.NewRule, in))
		return rule, err
	})
	handle(r, ops.RemoveRule, func(c *call, in ops.RuleRef) (deck.Rule, error) {
		rule, err := r.Rules.Remove(c.ctx, in.ID)
		if err == nil {
			c.target, c.detail = rule.ID, describe(rule.NewRule)
		}
		return rule, err
	})
	handle(r, ops.TestRules, func(c *call, in ops.RuleTest) (deck.RuleTrial, error) {
		return r.Rules.Try(c.ctx, in.Call, in.Folder, c.conn.unix != nil)
	})
	handle(r, ops.SuggestRules, func(c *call, _ ops.None) ([]deck.Suggestion, error) { return r.Rules.Suggest(c.ctx) })
	handle(r, ops.ListRuleProjects, func(c *call, _ ops.None) ([]string, error) { return r.Rules.Projects(c.ctx) })
}
