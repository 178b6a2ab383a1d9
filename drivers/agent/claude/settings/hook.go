package settings

import "deckd/drivers/agent/hookfile"

// permissionTimeout, in seconds, outlasts deckd's longest hold.
const permissionTimeout = 86400

// Hook is the hook for deckhook at its stable path, and the folder with deckd's socket and spool.
// It is in shell form, since older releases drop arguments; on Windows too the shell is a POSIX one, Git Bash.
// It ends in exec, since they do not say their process id and so must be the hook's parent.
func Hook(program, state string) hookfile.Hook {
	hook := hookfile.Guarded(program, "claude", state)
	hook.Timeouts = map[string]int{permissionEvent: permissionTimeout}
	return hook
}
