package claude

import (
	"path/filepath"
	"strings"

	"deckd/drivers/process"
)

// IsProcess recognises Claude Code, native or under Node, by its command line.
func IsProcess(pid int) bool {
	command := process.Command(pid)
	for i, word := range command[:min(len(command), 2)] {
		name := strings.TrimSuffix(filepath.Base(word), ".exe")
		script := i == 1 && strings.HasPrefix(filepath.Base(command[0]), "node")
		if (i == 0 || script) && (name == Name || name == "cli.js" && strings.Contains(word, "claude-code")) {
			return true
		}
	}
	return false
}
