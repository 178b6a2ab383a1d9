package server

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/relay"
	"deckd/actors/relay/wire"
	"deckd/api/ops"
	"deckd/drivers/git"
)

// authorizeHub holds a call to this machine's own terms. Of the hub it believes only what can narrow them.
func (r *run) authorizeHub(c *fiber.Ctx, op *ops.Spec, from *relay.Call) (access.Grant, error) {
	caller, _ := url.QueryUnescape(c.Get(wire.CallerHeader))
	grant := access.Grant{Revoked: from.Ended, Principal: deck.Principal{
		Name: deck.Line(caller, deck.NameLimit/2) + " via " + deck.Line(from.Hub, deck.NameLimit/4), Scope: from.Terms.Scope(deck.Scope(c.Get(wire.ScopeHeader))),
	}}
	deadline, _ := strconv.ParseInt(c.Get(wire.DeadlineHeader), 10, 64)
	switch {
	case !op.Hub || c.Query(ops.MachineParam) != "":
		return grant, deck.Errorf(deck.Forbidden, "a hub cannot do this on a worker")
	case !grant.Scope.Includes(op.Scope):
		return grant, deck.Errorf(deck.Forbidden, "this needs scope %s, and the machine allows its hub %s; `deckctl relay set --allow` there changes that", op.Scope, from.Terms.Allow)
	case time.Now().UnixMilli() > deadline:
		return grant, deck.Errorf(deck.Unavailable, "the call reached its machine too late, and was not carried out")
	}
	return grant, r.checkShared(c, op, from.Terms)
}

var errNotShared = deck.Errorf(deck.NotFound, "the machine shares no such thing with its hub")

// checkShared refuses whatever it cannot tie to a shared project.
func (r *run) checkShared(c *fiber.Ctx, op *ops.Spec, terms relay.Terms) error {
	if terms.SharesAll() {
		return nil
	}
	if isTaskCall(op) {
		return r.checkSharedTask(c, op, terms)
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	id := idOf(c)
	if err := checkFolders(c, op, terms); err != nil {
		return err
	}
	switch subjectOf(op) {
	case noSubject:
		if !slices.Contains(withinShared, op) {
			return deck.Errorf(deck.Forbidden, "the machine shares only some projects, so its hub cannot do this")
		}
		return nil
	case aRequest:
		request, err := r.Sessions.Request(ctx, id)
		if id = request.Session; err != nil {
			return errNotShared
		}
	case anEpisode:
		return r.sharesEpisode(ctx, terms, id)
	case aSession:
	}
	if !r.sharesSession(ctx, op, terms, id) {
		return errNotShared
	}
	return nil
}

// withinShared name no session. Their folders are checked, their lists narrowed, and an upload's id comes from a call that was checked.
var withinShared = []*ops.Spec{
	ops.StartChat.Spec, ops.StartSession.Spec, ops.NewChatMenu.Spec, ops.ChatOptions.Spec, ops.LaunchOptions.Spec, ops.ListProjects.Spec, ops.SendUpload.Spec,
}

// sharesSession takes only a whole id, since a prefix or title would also be tried on the other projects' sessions.
func (r *run) sharesSession(ctx context.Context, op *ops.Spec, terms relay.Terms, id string) bool {
	session, err := r.Sessions.Get(ctx, id)
	known := err == nil
	switch {
	case known && !terms.Shares(&session), !known && deck.CodeOf(err) != deck.NotFound:
		return false
	case known && op != ops.GetChanges.Spec:
		return true
	}
	past, err := r.Terminals.FindPast(ctx, id)
	if op == ops.GetChanges.Spec { // They are those of the whole checkout.
		past.Cwd = git.Project(past.Cwd)
	}
	// Only these take a conversation that is no session. The others would go on to try its id as a prefix.
	takesPast := op == ops.ResumeSession.Spec || op == ops.GetChanges.Spec || !strings.HasPrefix(op.Path, "/v1/sessions/")
	return err == nil && past.ID == id && takesPast && terms.SharesFolder(past.Cwd)
}

// checkFolders holds the folders that a call names to the shared projects. It reads the call as its handler will.
func checkFolders(c *fiber.Ctx, op *ops.Spec, terms relay.Terms) (err error) {
	var named []string
	var more *[]string
	switch op {
	case ops.StartSession.Spec:
		var in ops.NewSession
		if err = bind(c, op, &in); in.Worktree { // It holds the whole repository.
			named = append(named, git.Project(in.Dir))
		}
		named = append(named, in.Dir)
	case ops.StartChat.Spec, ops.NewChatMenu.Spec:
		var in ops.NewChat
		err = bind(c, op, &in)
		named, more = []string{in.Dir}, in.Folders
	case ops.SetChat.Spec:
		var in ops.ChatChange
		err = bind(c, op, &in)
		more = in.Folders
	}
	if more != nil {
		named = append(named, *more...)
	}
	if err == nil && len(sharedFolders(terms, named)) < len(named) {
		return deck.Errorf(deck.Forbidden, "the machine does not share that folder with its hub")
	}
	return err
}
