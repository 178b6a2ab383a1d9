package decklink

import (
	"crypto/sha256"
	"encoding/base32"
	"math"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/scene"
	"deckd/drivers/device/decklink/wire"
)

const agentIDSize, promptIDSize = 11, 15

// alias is the same on every board and after every restart, so it needs no table.
func alias(text string, size int) string {
	sum := sha256.Sum256([]byte(text))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10])[:size])
}

func agentID(id string) string {
	if id == "" || len(id) > agentIDSize || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return alias(id, agentIDSize)
	}
	return id
}

func count(n int) uint32 { return uint32(min(max(n, 0), math.MaxInt32)) } //nolint:gosec // Bounded here.

func millis(at time.Time) int64 { return max(at.UnixMilli(), 0) }

func statusOf(state deck.State) wire.Status {
	switch state {
	case deck.Starting:
		return wire.Starting
	case deck.Working:
		return wire.Running
	case deck.Waiting:
		return wire.Waiting
	case deck.Errored:
		return wire.Errored
	case deck.Ended:
		return wire.Exited
	}
	return wire.Idle
}

// agentOf fills the subscribed groups of fields, but for the id and the prompt.
func agentOf(t *scene.Tile, groups uint32, spot int) *wire.Agent {
	a := &wire.Agent{Slot: count(t.Slot)}
	var activity wire.Activity
	if groups == 0 || groups&wire.TileFields != 0 {
		a.Title, a.Folder, a.Tool, activity.Tool = t.Name, t.Project, wire.ToolNamed(t.Agent), t.Tool
		a.Status, a.StatusSinceMs, a.Unseen, a.OutUntilMs = statusOf(t.State), millis(t.Since), t.Unseen, millis(t.ContinuesAt)
		a.SubagentCount, a.AttentionSlot, a.Queued = count(len(t.Subagents)), count(spot), count(t.Queued)
		if t.ContextWindow > 0 {
			a.Context = &wire.Context{Used: int64(t.ContextUsed), Window: int64(t.ContextWindow)}
		}
	}
	if groups&wire.CardFields != 0 {
		a.AITitle, a.Cwd, a.Branch, activity.Detail = t.Title, t.Cwd, t.Branch, t.ToolSummary
		a.Model, a.ModelLabel, a.Effort = t.Model, strings.TrimPrefix(t.Model, "claude-"), t.Effort
		a.StartedAtMs, a.UpdatedAtMs = millis(t.StartedAt), millis(t.UpdatedAt)
		if t.State == deck.Errored {
			a.Error = t.Reason
		}
		for _, subagent := range t.Subagents {
			a.Subagents = append(a.Subagents, wire.Subagent{ID: agentID(subagent.ID), Title: subagent.Name})
		}
	}
	if groups&wire.NumberFields != 0 {
		a.CostUSD = t.CostUSD
	}
	if activity != (wire.Activity{}) {
		a.Activity = &activity
	}
	return a
}

// promptID changes with anything that a person reads, so a press holds only for what was drawn.
func promptID(ask *scene.Ask) string { return alias(ask.Wording(), promptIDSize) }

func promptOf(ask *scene.Ask, whole bool) *wire.Prompt {
	prompt := &wire.Prompt{ID: promptID(ask), Kind: wire.PermissionPrompt, Title: ask.Title, Detail: ask.Text}
	if why := ask.Refusal(whole); why != "" {
		prompt.Context = "Approve elsewhere: " + why
	}
	for i, choice := range ask.Choices(whole) {
		prompt.Options = append(prompt.Options, wire.Option{Key: choice.Key, Label: choice.Label, Primary: i == 0 && choice.Approves()})
	}
	switch {
	case len(prompt.Options) == 0:
		prompt.Kind = wire.InputPrompt
	case ask.Kind == deck.QuestionRequest || ask.Kind == deck.DialogRequest:
		prompt.Kind = wire.QuestionPrompt
	}
	return prompt
}
