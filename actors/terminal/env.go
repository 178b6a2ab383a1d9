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
		return strings.IndexByte(variable, '=') < 1 || among(ofOuterTerminal)(variable)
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
