// Package requests holds the commands that show and answer what agents wait on.
package requests

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

const refHelp = "ID is a request's id, a unique prefix of it, or a session that has exactly one request."

// resolve finds the one open request that ref names.
func resolve(ctx context.Context, env *cli.Env, ref string) (deck.Request, error) {
	if len(ref) == len(deck.RequestID("")) && deck.ValidID(ref) {
		request, err := cli.Call(ctx, env, ops.GetRequest, ops.RequestRef{ID: ref})
		if err == nil && request.Status != deck.Open {
			return request, request.Settled()
		}
		if deck.CodeOf(err) != deck.NotFound {
			return request, err
		}
	}
	open, err := cli.Call(ctx, env, ops.ListRequests, ops.None{})
	if err != nil {
		return deck.Request{}, err
	}
	matches := slices.DeleteFunc(open, func(r deck.Request) bool { return !strings.HasPrefix(r.ID, ref) })
	session, err := cli.Call(ctx, env, ops.GetSession, ops.SessionRef{ID: ref})
	switch {
	case err != nil && deck.CodeOf(err) != deck.NotFound:
		return deck.Request{}, err
	case err != nil && len(matches) == 0:
		return deck.Request{}, fmt.Errorf("no open request and no session matches %q; see `deckctl inbox`", ref)
	case err == nil && len(matches) > 0:
		return deck.Request{}, fmt.Errorf("%q names both session %s and a request; give a whole id", ref, session.ID)
	case err == nil && len(session.OpenRequests) == 0 && session.State == deck.Waiting:
		return deck.Request{}, fmt.Errorf("session %s waits at a dialog that deckd cannot answer. %s", session.ID, inItsTerminal(session.Session, ref))
	case err == nil && len(session.OpenRequests) == 0:
		return deck.Request{}, fmt.Errorf("session %s has no open request; it is %s", session.ID, session.State)
	case err == nil:
		matches = session.OpenRequests
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	lines := []string{fmt.Sprintf("%q matches %d requests; give one of their ids:", ref, len(matches))}
	for _, request := range matches {
		lines = append(lines, "  "+request.ID+"  "+Summary(request))
	}
	return deck.Request{}, deck.Errorf(deck.Conflict, "%s", strings.Join(lines, "\n"))
}

// inItsTerminal says where to answer a session that waits without a request.
func inItsTerminal(session deck.Session, id string) string {
	if slices.Contains(session.Can, deck.CanFocus) {
		return "Answer in its own terminal: deckctl focus " + screen.Line(cli.ShellWords(id))
	}
	return "Only its own terminal can answer this."
}

func complete(env *cli.Env, kinds ...deck.RequestKind) cobra.CompletionFunc {
	return cli.Complete(env, ops.ListRequests, func(r deck.Request) (string, string) {
		if !slices.Contains(kinds, r.Kind) {
			return "", ""
		}
		return r.ID, Summary(r)
	})
}
