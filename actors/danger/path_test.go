package danger

import (
	"strings"
	"testing"
)

func TestPath(t *testing.T) {
	for want, files := range map[string][]string{
		"": {
			"", "main.go", "/home/a/app/etc/config.yml", "/home/a/app/.github/workflows/ci.yml", "/home/a/app/.gitignore",
			"/home/a/app/src/hooks/use.ts", "/usr/src/app/index.js", "/etcetera/a", "/home/a/.claude/plans/plan.md",
			"/home/a/app/CLAUDE.md", "/home/a/app/profile", "/home/a/.ssh/../notes", "/tmp/a", "/home/a/app/bin/run",
			"/home/a/.local/share/deckd/worktrees/app-task-1/main.go",
		},
		"changes SSH keys or settings":  {"/home/a/.ssh/config", "~/.ssh", `C:\Users\a\.ssh\id_rsa`, "/Users/a/.SSH/x", "keys/id_ed25519"},
		"changes credentials":           {"/home/a/.aws/credentials", "/root/.netrc"},
		"changes a shell profile":       {"/home/a/.bashrc", ".zshenv", "/home/a/.config/fish/config.fish", "/usr/home/a/.profile"},
		"changes system files":          {"/etc/hosts", "/home/a/../../etc//passwd", "/private/etc/hosts", "/usr/bin/env", `C:\Windows\a`},
		"changes git hooks or settings": {"/a/.git/hooks/pre-commit", ".git/config", "/a/.git/modules/b/hooks/c", "/home/a/.gitconfig"},
		"changes what starts by itself": {"/home/a/.config/systemd/user/a.service", "/Users/a/Library/LaunchAgents/a.plist"},
		"changes an agent's settings": {
			"/home/a/.claude/settings.json", ".claude/settings.local.json", "/home/a/.claude.json", "/a/.mcp.json",
			"/home/a/.codex/config.toml", "/a/opencode.json", "/home/a/.config/deckd/config.toml",
			"/home/a/.local/share/deckd/worktrees/app-task-1/.mcp.json", "/home/a/.local/share/deckd/worktrees/../deckhook",
		},
	} {
		for _, file := range files {
			if got := strings.Join(Path(file), ", "); got != want {
				t.Errorf("Path(%q) = %q, want %q", file, got, want)
			}
		}
	}
}
