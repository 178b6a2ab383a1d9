package settings

import "deckd/drivers/agent/hookfile"

// permissionTimeout, in seconds, outlasts deckd's longest hold.
const permissionTimeout = 86400

// Hook is the hook for deckhook at its stable path, and the folder with deckd's socket and spool.
// It is in shell form, since older releases drop arguments; on Windows too the shell is a POSIX one, Git Bash.
// It ends in exec, since they do not say their process id and so must be the hook's parent.
func Hook(program, state string) hookfile.Hook {
	call := "exec " + hookfile.Quote(program) + " claude --state "
	return hookfile.Hook{
		// Without the program the payload is still read, or Claude may report a broken pipe.
		Command:  "[ -x " + hookfile.Quote(program) + " ] || { cat >/dev/null 2>&1; exit 0; }; " + call + hookfile.Quote(state),
		Mark:     call,
		Timeouts: map[string]int{permissionEvent: permissionTimeout},
	}
}
