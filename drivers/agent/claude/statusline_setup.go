package claude

import (
	"context"
	"slices"

	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/hookfile"
)

const relaySwitch = "claude-statusline"

func (setup) Switches() []connect.Switch {
	return []connect.Switch{{
		Name: relaySwitch, Help: "read Claude Code's plan limits from its status line; your own line stays as it is (=false to end it)",
	}}
}

func (c setup) planRelay(plan *connect.Plan, chosen []string) error {
	if slices.Contains(chosen, "no-"+relaySwitch) {
		return c.file.PlanRelayRemoval(plan)
	}
	if !slices.Contains(chosen, relaySwitch) {
		return nil
	}
	changes, err := c.file.CheckRelay(true)
	if changes && err == nil {
		plan.Add("Relay Claude Code's status line to deckd, around any statusLine command in "+c.file.Path,
			func(context.Context) error { return c.file.SetRelay(true) })
	}
	return err
}

func relayFinding(state hookfile.RelayState) connect.Finding {
	switch state {
	case hookfile.RelayOn:
		return connect.Finding{Code: "claude_statusline", Level: connect.OK, Cause: "Claude Code's status line is relayed"}
	case hookfile.RelayAltered:
		return connect.Finding{
			Code: "claude_statusline_altered", Level: connect.Warning, Cause: "the relay in Claude Code's statusLine command has been edited, so setup cannot undo it",
			Fix: "put your own command back in settings.json, then run `deckctl setup --" + relaySwitch + "`",
		}
	default:
		return connect.Finding{
			Code: "claude_statusline_off", Level: connect.OK,
			Cause: "Claude Code's plan limits are not read; `deckctl setup --" + relaySwitch + "` turns that on",
		}
	}
}
