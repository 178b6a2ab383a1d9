package settings

import "deckd/drivers/agent/hookfile"

// Relay is the shell text that copies a status line's input to deckhook. Like the hook's, it must never change.
//
// The shell does all that the user's command depends on, so nothing of deckd can break or delay it: deckhook runs
// in the background, without the output that Claude Code waits for. The dot keeps the input's last newline.
func Relay(program, state string) hookfile.Relay {
	mark := hookfile.Quote(program) + " claude --state " + hookfile.Quote(state) + " --status-line"
	alone := `deckd_in=$(cat; echo .); deckd_in=${deckd_in%.}; (exec >/dev/null 2>&1; printf %s "$deckd_in" | ` + mark + `) &`
	return hookfile.Relay{Mark: mark, Alone: alone, Before: alone + " printf %s \"$deckd_in\" | (:\n", After: "\n)"}
}
