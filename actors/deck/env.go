package deck

import (
	"slices"
	"strings"
)

// Getenv returns a variable of an environment. Of several with the name, the last holds.
func Getenv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// ofOuterTerminal are the starts of the variables that describe where a caller sits, and would mislead an agent that sits elsewhere.
var ofOuterTerminal = []string{
	"TERM=", "TERM_PROGRAM", "TERM_SESSION_ID=", "TERMCAP=", "TMUX=", "TMUX_PANE=", "STY=", "ZELLIJ", "ITERM_", "LC_TERMINAL", "KITTY_", "WEZTERM_",
	"ORCA_PANE_KEY=", "WINDOWID=", "COLUMNS=", "LINES=", "PWD=", "OLDPWD=", "SHLVL=", "_=", "GPG_TTY=", "SSH_TTY=", TerminalVariable + "=",
	// Those of a service manager, and deckd's own secrets.
	"INVOCATION_ID=", "JOURNAL_STREAM=", "NOTIFY_SOCKET=", "DECKD_DATABASE_URL=", "DECKD_JUDGE_KEY=",
}

// ofOuterAgent are those that an agent sets for its own tools. With them, another takes itself for one of those.
var ofOuterAgent = []string{
	"CLAUDECODE=", "CLAUDE_PID=", "CLAUDE_EFFORT=", "CLAUDE_PROJECT_DIR=", "CLAUDE_ENV_FILE=", "CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_EXECPATH=",
	"CLAUDE_CODE_SESSION_ID=", "CLAUDE_CODE_SESSION_ATTENDED=", "CLAUDE_CODE_CHILD_", "CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_STARTER_", "CLAUDE_CODE_PERSONS_",
	"CODEX_THREAD_ID=", "CODEX_SESSION_ID=", "CODEX_SANDBOX", "CODEX_CI=", "OPENCODE=", "OPENCODE_PID=", "GEMINI_CLI=", "AGENT=1", "AI_AGENT=",
}

// Among tells whether a variable has one of some starts.
func Among(starts []string) func(variable string) bool {
	return func(variable string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(variable, start) })
	}
}

// Inherit returns what an agent gets of its caller's environment.
func Inherit(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		return strings.IndexByte(variable, '=') < 1 || Among(ofOuterTerminal)(variable) || Among(ofOuterAgent)(variable)
	})
}
