package chat

import (
	"cmp"
	"context"
	"os/exec"
	"slices"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

// knownAgents chat with no config. Only deckd knows the others.
func knownAgents() []string { return append(cli.ChatAgents(), "gemini") }

func (o *options) localAgent(ctx context.Context, s deck.Session) (string, error) {
	var offer deck.ChatOptions
	var err error
	if name := cmp.Or(o.agent, o.memory.Agent); slices.Contains(knownAgents(), name) || name == "" && slices.ContainsFunc(knownAgents(), installed) {
		return cmp.Or(o.agent, o.usualAgent(installed)), nil
	}
	if offer, err = cli.Call(ctx, o.Env, ops.ChatOptions, ops.None{}); err != nil {
		return "", err
	}
	offered := func(agent string) bool { return slices.Contains(offer.Agents, agent) }
	if s.Agent = o.agent; o.agent != "" && !offered(o.agent) { // deckd says why, unless this shell's PATH has the program.
		_, err = cli.Call(ctx, o.Env, ops.NewChatMenu, place(deck.Chat{SessionDetail: deck.SessionDetail{Session: s}}))
	}
	if deck.CodeOf(err) == deck.Invalid {
		return "", cli.Usagef("%v", err)
	}
	return cmp.Or(o.agent, o.usualAgent(func(agent string) bool {
		return offered(agent) || slices.Contains(knownAgents(), agent) && installed(agent)
	}, offer.Agents...)), err
}

func (o *options) usualAgent(present func(agent string) bool, more ...string) string {
	candidates := slices.Concat([]string{o.memory.Agent}, knownAgents(), more)
	return cmp.Or(candidates[max(slices.IndexFunc(candidates, present), 0)], cli.ChatAgents()[0])
}

func installed(agent string) bool {
	_, err := exec.LookPath(agent)
	return err == nil
}
