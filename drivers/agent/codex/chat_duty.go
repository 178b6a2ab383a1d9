package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// toolsPatience is how long, in seconds, Codex waits for deckd's MCP server to start.
const toolsPatience = 60

// distrust keeps a server from loading a folder's own settings, hooks and rules, which a worktree gets with its repository's trust.
func distrust(dir string) []string {
	resolved, _ := filepath.EvalSymlinks(dir)
	quoted, _ := json.Marshal(cmp.Or(resolved, dir)) // A string cannot fail, and reads the same as TOML.
	return []string{"-c", fmt.Sprintf(`projects={%s={trust_level="untrusted"}}`, quoted)}
}

// enlist adds to a thread's start or resumption what its duty takes.
func enlist(ctx context.Context, conn *appserver.Conn, order deck.ChatLaunch, usual usualSettings, params object) error {
	servers := object{}
	config := object{"mcp_servers": servers}
	switch access, own := order.Duty.Access, usual.preset(); {
	case access == deck.ReadAccess:
		skills, err := askSkills(ctx, conn, order.Dir)
		if err != nil {
			return err
		}
		off := []object{} // A prompt that names a skill, as a diff may, would load it.
		for _, skill := range skills {
			off = append(off, object{"path": skill.Path, "enabled": false})
		}
		for name := range usual.Servers {
			servers[name] = object{"enabled": false}
		}
		config["skills.config"], config["project_doc_max_bytes"], config["web_search"] = off, 0, "disabled"
		config["features.apps"], config["features.plugins"], config["agents.enabled"] = false, false, false
		params["permissions"], params["approvalPolicy"] = readOnly, "never"
	case access == deck.EditAccess || access == deck.YoloAccess:
		if own.profile == readOnly {
			params["sandbox"] = "workspace-write"
		}
		// git's own files are beyond the sandbox, so a commit has to ask, and deckd has to be the one who hears it.
		if access == deck.YoloAccess && own.profile != fullAccess {
			params["approvalPolicy"], params["approvalsReviewer"] = onRequest, byUser
		}
	}
	if command := order.Tools.Command; len(command) > 0 {
		name := deck.ToolsName
		if _, taken := usual.Servers[name]; taken { // Codex would merge the two.
			servers[name], name = object{"enabled": false}, deck.SpareToolsName
		}
		servers[name] = object{
			"command": command[0], "args": command[1:], "env": order.Tools.Variables(),
			"required": true, "startup_timeout_sec": toolsPatience, "default_tools_approval_mode": "approve",
		}
	}
	params["config"] = config
	return nil
}
