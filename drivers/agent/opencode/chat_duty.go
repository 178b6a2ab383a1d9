package opencode

import (
	"encoding/json"
	"slices"
	"time"

	"deckd/actors/deck"
)

// toolsPatience bounds each call of a tool too, and one may wait for a task's setup command.
const toolsPatience = 15 * time.Minute

// enlist returns the launch with what its duty takes of the environment. plugin/src/chat.ts does the rest.
func enlist(order deck.ChatLaunch) (deck.Launch, error) {
	launch := order.Launch
	launch.Env = slices.Clip(launch.Env)
	if order.Duty.Access == deck.ReadAccess {
		launch.Env = append(launch.Env, "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	}
	if len(order.Tools.Command) == 0 {
		return launch, nil
	}
	// Not by the plugin, since the one that holds calls to rules may read the servers' names before it.
	config, err := parseInline(deck.Getenv(launch.Env, configVariable))
	if err != nil {
		return launch, err
	}
	servers, _ := config["mcp"].(map[string]any)
	if servers == nil {
		servers = map[string]any{}
	}
	servers[deck.ToolsName] = map[string]any{
		"type": "local", "command": order.Tools.Command, "environment": order.Tools.Variables(), "enabled": true, "timeout": toolsPatience.Milliseconds(),
	}
	config["mcp"] = servers
	text, err := json.Marshal(config)
	launch.Env = append(launch.Env, configVariable+"="+string(text))
	return launch, err
}
