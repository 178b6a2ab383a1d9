package settings

import (
	"path/filepath"
	"strings"
)

// permissionTimeout, in seconds, outlasts deckd's longest hold.
const permissionTimeout = 86400

// Hook is one deckd home's hook.
type Hook struct {
	Program string // deckhook, at its stable path
	State   string // the folder with deckd's socket and spool
}

// Command is the hook's text. It is in shell form, since older releases drop arguments, and it
// ends in exec, since they do not say their process id and so must be the hook's parent.
// Installed hooks are recognised by it: it must never change.
func (h Hook) Command() string {
	// Without the program the payload is still read, or Claude may report a broken pipe.
	return "[ -x " + quote(h.Program) + " ] || { cat >/dev/null 2>&1; exit 0; }; " + h.call() + quote(h.State)
}

func (h Hook) call() string { return "exec " + quote(h.Program) + " claude --state " }

// owns tells this home's entries, even altered ones, from the user's and from those of another home.
func (h Hook) owns(command string) bool { return strings.Contains(command, h.call()) }

// On Windows too the shell is a POSIX one, Git Bash.
func quote(path string) string {
	return "'" + strings.ReplaceAll(filepath.ToSlash(path), "'", `'\''`) + "'"
}

type group struct {
	Hooks []entry `json:"hooks"`
}

type entry struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"`
}

func (h Hook) group(event string) group {
	hook := entry{Type: "command", Command: h.Command()}
	if event == permissionEvent {
		hook.Timeout = permissionTimeout
	}
	return group{[]entry{hook}}
}
