package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/agent/launch"
	"deckd/drivers/git"
	"deckd/drivers/safefile"
	"deckd/drivers/watch"
)

const untrustedNotice = "You have not trusted this folder in Claude Code, so the chat runs without its settings, hooks, MCP servers and CLAUDE.md. " +
	"To use them, run `claude` there once and trust it; the chat's next process has them."

// untrusted reports whether a folder brings settings that can run programs, and Claude Code's dialog has not been
// answered for it. Without a terminal, Claude Code would skip that dialog and run them.
func (c *chatter) untrusted(order deck.ChatLaunch) bool {
	dir, _ := filepath.EvalSymlinks(order.Dir)
	folders := ancestry(cmp.Or(dir, order.Dir))
	own, _ := os.Stat(c.home)
	if !slices.ContainsFunc(folders, func(folder string) bool {
		settings := filepath.Join(folder, ".claude")
		info, _ := os.Stat(settings)
		return safefile.Exists(filepath.Join(folder, ".mcp.json")) || !os.SameFile(info, own) &&
			(safefile.Exists(filepath.Join(settings, "settings.json")) || safefile.Exists(filepath.Join(settings, "settings.local.json")))
	}) {
		return false
	}
	var state struct {
		Projects map[string]struct {
			Trusted bool `json:"hasTrustDialogAccepted"`
		} `json:"projects"`
	}
	home := cmp.Or(deck.Getenv(order.Env, "CLAUDE_CONFIG_DIR"), deck.Getenv(order.Env, "HOME"))
	text, _ := watch.ReadFile(filepath.Join(launch.Path(order.Launch, home), ".claude.json"), 4*maxSettingsBytes)
	_ = jsonl.Tolerant(text, &state)                           // What cannot be read trusts nothing.
	if _, project := git.Checkout(folders[0]); project != "" { // A worktree is trusted with its repository.
		if order.Duty.Role == deck.AsWorker { // Where deckd has put it says nothing.
			folders = nil
		}
		folders = append(folders, ancestry(project)...)
	}
	return !slices.ContainsFunc(folders, func(folder string) bool { return state.Projects[filepath.ToSlash(folder)].Trusted })
}

func ancestry(dir string) (folders []string) {
	for ; len(folders) == 0 || dir != folders[len(folders)-1]; dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}
