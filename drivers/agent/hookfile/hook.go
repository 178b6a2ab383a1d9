package hookfile

import (
	"path/filepath"
	"strings"
)

// Hook is one deckd home's hook for one agent.
type Hook struct {
	// Command is its text, which must never change: installed hooks are recognised by it, and Codex hashes it.
	Command string
	// Mark is the part of Command that tells this home's entries, even altered ones, from the user's and another home's.
	Mark string
	// Name is what Gemini CLI calls it.
	Name string
	// Timeouts has the least seconds that some events need.
	Timeouts map[string]int
	// KeepPlaces leaves an empty group where a removal would move later ones, for an agent that trusts hooks by their place.
	KeepPlaces bool
}

// Guarded is the hook that runs a program for an agent and a deckd home, and does nothing once that program is gone.
func Guarded(program, agent, state string) Hook {
	call := "exec " + Quote(program) + " " + agent + " --state "
	// Without the program the payload is still read, or the agent may report a broken pipe.
	return Hook{Command: "[ -x " + Quote(program) + " ] || { cat >/dev/null 2>&1; exit 0; }; " + call + Quote(state), Mark: call}
}

func (h Hook) owns(command string) bool { return strings.Contains(command, h.Mark) }

// Quote makes a path one word of a POSIX shell.
func Quote(path string) string {
	return "'" + strings.ReplaceAll(filepath.ToSlash(path), "'", `'\''`) + "'"
}

type group struct {
	Hooks []entry `json:"hooks"`
}

type entry struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"`
}

func (h Hook) group(event string) group {
	return group{[]entry{{Name: h.Name, Type: "command", Command: h.Command, Timeout: h.Timeouts[event]}}}
}

// AddTo returns settings with the hook in exactly these events, as plain UTF-8.
func (h Hook) AddTo(settings []byte, events []string) ([]byte, error) {
	d, err := parse(settings, false)
	if err != nil {
		return nil, err
	}
	d.mark = ""
	return d.setHooks(h, events, vacancies{})
}
