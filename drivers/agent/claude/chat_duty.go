package claude

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"deckd/actors/deck"
)

const editsMode = "acceptEdits"

// dutyArgs give a process deckd's tools, and a reader no other tools than it needs. None of it outlasts the process.
func dutyArgs(order deck.ChatLaunch) (args []string) {
	if command := order.Tools.Command; len(command) > 0 {
		server := object{"type": "stdio", "command": command[0], "args": command[1:], "env": order.Tools.Variables()}
		config, _ := json.Marshal(object{"mcpServers": object{deck.ToolsName: server}}) // Strings cannot fail.
		args = []string{"--mcp-config=" + string(config), "--allowedTools=mcp__" + deck.ToolsName}
	}
	if order.Duty.Access == deck.ReadAccess {
		args = append(args, "--tools=Read,Grep,Glob,Bash", "--strict-mcp-config", "--disable-slash-commands", "--permission-mode=default")
	}
	return args
}

// awaitTools keeps the first turn from starting without deckd's tools. Claude Code gives up on a server by itself.
func (c *chat) awaitTools(ctx context.Context) error {
	type server struct{ Name, Status string }
	for ; ; time.Sleep(20 * time.Millisecond) {
		var status struct {
			Servers []server `json:"mcpServers"`
		}
		if err := c.call(ctx, "mcp_status", object{}, &status); err != nil || !slices.Contains(status.Servers, server{deck.ToolsName, "pending"}) {
			return err
		}
	}
}

// modeFor is the mode that gives an access. It keeps one of the user's that gives more.
func modeFor(access deck.Access, usual string) string {
	switch {
	case access == deck.EditAccess && !slices.Contains([]string{"auto", bypassMode}, usual):
		return editsMode
	case access == deck.YoloAccess && usual != bypassMode: // In auto mode a classifier would answer instead of deckd.
		return editsMode
	}
	return usual
}
