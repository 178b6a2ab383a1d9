package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// CompleteSessions offers the live sessions.
func CompleteSessions(env *Env) cobra.CompletionFunc {
	return Complete(env, ops.ListSessions, func(s deck.Session) (string, string) { return s.ID, Label(s) })
}

// SessionAction finishes a command that does one thing to one session.
func SessionAction(env *Env, op ops.Op[ops.SessionRef, deck.Session], done string, cmd *cobra.Command) *cobra.Command {
	var asJSON bool
	JSONFlag(cmd, &asJSON)
	cmd.Args, cmd.ValidArgsFunction = Args("SESSION"), CompleteSessions(env)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		session, err := Call(cmd.Context(), env, op, ops.SessionRef{ID: args[0]})
		if err != nil {
			return err
		}
		return env.Did(done, session, asJSON)
	}
	return cmd
}

// Did prints what was done to a session.
func (e *Env) Did(done string, session deck.Session, asJSON bool) error {
	if asJSON {
		return e.Out.JSON(session)
	}
	e.Out.Printf("%s: %s\n", done, Label(session))
	return nil
}

// ShellWords writes words so that a POSIX shell reads each as it is.
func ShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:") != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
