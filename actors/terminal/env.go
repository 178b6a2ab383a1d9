package terminal

import (
	"slices"
	"strings"

	"deckd/actors/deck"
)

// ofOuterTerminal are the starts of the variables that describe where a caller sits, and would mislead an agent that sits elsewhere.
var ofOuterTerminal = []string{
	"TERM=", "TERM_PROGRAM", "TERM_SESSION_ID=", "TERMCAP=", "TMUX=", "TMUX_PANE=", "STY=", "ZELLIJ", "ITERM_", "LC_TERMINAL", "KITTY_", "WEZTERM_",
	"WINDOWID=", "COLUMNS=", "LINES=", "PWD=", "OLDPWD=", "SHLVL=", "_=", "GPG_TTY=", "SSH_TTY=", deck.TerminalVariable + "=",
	// Those of a service manager, and deckd's own secret.
	"INVOCATION_ID=", "JOURNAL_STREAM=", "NOTIFY_SOCKET=", "DECKD_DATABASE_URL=",
}

// ofOuterAgent are those that an agent sets for its own tools. With them, another takes itself for one of those.
var ofOuterAgent = []string{
	"CLAUDECODE=", "CLAUDE_PID=", "CLAUDE_EFFORT=", "CLAUDE_PROJECT_DIR=", "CLAUDE_ENV_FILE=", "CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_EXECPATH=",
	"CLAUDE_CODE_SESSION_ID=", "CLAUDE_CODE_SESSION_ATTENDED=", "CLAUDE_CODE_CHILD_", "CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_STARTER_", "CLAUDE_CODE_PERSONS_",
	"CODEX_THREAD_ID=", "CODEX_SESSION_ID=", "CODEX_SANDBOX", "CODEX_CI=", "OPENCODE=", "OPENCODE_PID=", "AGENT=1", "AI_AGENT=",
}

// ofLogin are those that a reboot outdates.
var ofLogin = []string{"SSH_AUTH_SOCK=", "SSH_AGENT_PID=", "DISPLAY=", "WAYLAND_DISPLAY=", "XAUTHORITY=", "DBUS_SESSION_BUS_ADDRESS=", "TMPDIR="}

func among(starts []string) func(variable string) bool {
	return func(variable string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(variable, start) })
	}
}

// inherit returns what an agent gets of its caller's environment.
func inherit(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		return strings.IndexByte(variable, '=') < 1 || among(ofOuterTerminal)(variable) || among(ofOuterAgent)(variable)
	})
}

// refresh brings a stored environment up to date with the present login.
func refresh(stored, present []string) []string {
	if len(stored) == 0 {
		return nil
	}
	fresh := slices.Clone(stored)
	for _, variable := range present {
		if name, _, _ := strings.Cut(variable, "="); among(ofLogin)(variable) {
			fresh = append(slices.DeleteFunc(fresh, among([]string{name + "="})), variable)
		}
	}
	return fresh
}
