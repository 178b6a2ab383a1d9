package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/safefile"
)

// toolsPatience is how long, in seconds, Codex waits for deckd's MCP server. A call may wait for a task's setup command.
const toolsPatience = 15 * 60

const readerProfile, readOnlySandbox, workspaceSandbox = "deckd-reader", "read-only", "workspace-write"

// distrust keeps a server from loading a folder's own settings, hooks and rules, which a worktree gets with its repository's trust.
func distrust(dir string) []string {
	resolved, _ := filepath.EvalSymlinks(dir)
	quoted, _ := json.Marshal(cmp.Or(resolved, dir)) // A string cannot fail, and reads the same as TOML.
	return []string{"-c", fmt.Sprintf(`projects={%s={trust_level="untrusted"}}`, quoted)}
}

// enlist adds to a thread's start or resumption what its duty takes. Once that is over it gives the user's own
// permissions back, since a thread remembers its last ones.
func (c *chatter) enlist(ctx context.Context, conn *appserver.Conn, order deck.ChatLaunch, usual usualSettings, params object) error {
	servers := object{}
	config := object{"mcp_servers": servers}
	own := usual.preset()
	var sandbox, profile string
	if order.Session != "" {
		params["approvalPolicy"], params["approvalsReviewer"] = own.approvals, own.reviewer
		sandbox, profile = cmp.Or(usual.Sandbox, c.unsetSandbox(order.Dir)), usual.Profile
	}
	switch access := order.Duty.Access; access {
	case deck.ReadAccess:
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
		sandbox, profile, params["approvalPolicy"] = readOnlySandbox, "", "never"
		// A command that one of the user's rules allows leaves the sandbox, unless that hides something.
		if rules := c.home.path("rules"); safefile.Exists(rules) {
			config["permissions."+readerProfile], profile = object{"extends": readOnly, "filesystem": object{rules: "deny"}}, readerProfile
		}
	case deck.EditAccess, deck.YoloAccess:
		if own.profile == readOnly {
			sandbox, profile = workspaceSandbox, ""
		}
		// git's own files are beyond the sandbox, so a commit has to ask, and deckd has to be the one who hears it.
		if access == deck.YoloAccess && own.profile != fullAccess {
			params["approvalPolicy"], params["approvalsReviewer"] = onRequest, byUser
		}
	case deck.AskAccess:
	}
	if profile != "" {
		params["permissions"] = profile
	} else if sandbox != "" {
		params["sandbox"] = sandbox // Unlike Codex's own profiles, it keeps the user's settings for it, such as for the network.
	}
	addTools(servers, order.Tools, usual)
	params["config"] = config
	return nil
}

// unsetSandbox is what Codex picks for a folder where the user has set none.
func (c *chatter) unsetSandbox(dir string) string {
	if settings, _ := readConfig(c.home); settings.decided(dir) { // What cannot be read decides nothing.
		return workspaceSandbox
	}
	return readOnlySandbox
}

func addTools(servers object, tools deck.ToolServer, usual usualSettings) {
	if len(tools.Command) == 0 {
		return
	}
	name := deck.ToolsName
	if _, taken := usual.Servers[name]; taken { // Codex would merge the two.
		servers[name], name = object{"enabled": false}, deck.SpareToolsName
	}
	servers[name] = object{
		"command": tools.Command[0], "args": tools.Command[1:], "env": tools.Variables(),
		"required": true, "startup_timeout_sec": toolsPatience, "tool_timeout_sec": toolsPatience, "default_tools_approval_mode": "approve",
	}
}
