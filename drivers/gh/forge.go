package gh

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/task"
	"deckd/drivers/git"
)

// unreviewed stands for a draft in a repository that has none.
const unreviewed = "[UNREVIEWED] "

// Forge implements task.Forge.
type Forge struct {
	Git *git.Workspaces

	strangers strangers
}

// pull is a pull request as the REST API has it.
type pull struct {
	Number   int
	NodeID   string `json:"node_id"`
	URL      string `json:"html_url"`
	State    string
	Title    string
	Draft    bool
	MergedAt string `json:"merged_at"`
	Head     struct{ SHA string }
	// A list lacks these counts.
	Comments       int
	ReviewComments int `json:"review_comments"`
}

func (p *pull) marked() bool { return strings.HasPrefix(p.Title, unreviewed) }

func (p *pull) view() deck.PullRequest {
	view := deck.PullRequest{Number: p.Number, URL: p.URL, State: p.State, Draft: p.Draft || p.marked(), Commit: p.Head.SHA}
	if p.MergedAt != "" {
		view.State = deck.PRMerged
	}
	return view
}

func (f *Forge) open(ctx context.Context, place task.Place) (*repo, error) {
	written, rewritten, err := f.Git.Address(ctx, place)
	if err != nil {
		return nil, err
	}
	for _, address := range []string{rewritten, written} {
		if r, overSSH, ok := parseRemote(address); ok {
			if r.ctx, r.env = ctx, f.Git.RemoteEnv; overSSH {
				r.resolveAlias()
			}
			return &r, nil
		}
	}
	// The URL is not repeated, since it may hold a token.
	return nil, fmt.Errorf("the remote of %s is not on GitHub; push the branch %s yourself", place.Repo, place.Branch)
}

// Publish implements task.Forge. At no moment does a pull request that is ready hold a commit that is not.
func (f *Forge) Publish(ctx context.Context, proposal task.Proposal) (deck.PullRequest, error) {
	r, err := f.open(ctx, proposal.Place)
	if err != nil {
		return deck.PullRequest{}, err
	}
	p, err := r.find(proposal)
	if err == nil && p.State == deck.PROpen && proposal.Draft {
		err = r.hold(&p)
	}
	if err != nil || p.State == deck.PRClosed {
		return p.view(), err
	}
	err = f.Git.Push(ctx, proposal.Place, proposal.Commit)
	switch {
	case err != nil:
	case p.Number == 0:
		p, err = f.create(r, proposal)
	case !proposal.Draft:
		err = r.release(&p)
	}
	p.Head.SHA = proposal.Commit // GitHub lags behind a push.
	return p.view(), err
}

func (r *repo) pull(number int) (p pull, err error) {
	err = r.call(http.MethodGet, r.path("pulls/%d", number), nil, &p)
	return p, err
}

// find returns the proposal's pull request, or a zero one. It finds one that was opened just before a crash, or by a person.
func (r *repo) find(proposal task.Proposal) (pull, error) {
	if proposal.Number != 0 && !proposal.Anew {
		return r.pull(proposal.Number)
	}
	// A repository that has moved answers under its old name, but its branches have the new owner.
	var current struct{ Owner struct{ Login string } }
	err := r.call(http.MethodGet, strings.TrimSuffix(r.path(""), "/"), nil, &current)
	if status, _ := refused(err); status == http.StatusNotFound {
		err = fmt.Errorf("gh does not see %s/%s on %s; check the remote and `gh auth status`", r.owner, r.name, r.host)
	}
	if err != nil {
		return pull{}, err
	}
	pulls, err := list[pull](r, r.path("pulls?state=all&per_page=100&head=%s", url.QueryEscape(current.Owner.Login+":"+proposal.Branch)))
	var found pull
	for _, p := range pulls {
		if p.State == deck.PROpen {
			return p, nil
		}
		// One with another commit belongs to an earlier branch of the same name.
		if p.Head.SHA == proposal.Commit && (p.MergedAt != "" || p.Number > max(proposal.Number, found.Number)) {
			found = p
		}
	}
	return found, err
}

func (f *Forge) create(r *repo, proposal task.Proposal) (p pull, err error) {
	base, err := f.Git.Target(r.ctx, proposal.Place)
	if err != nil {
		return p, err
	}
	wanted := map[string]any{"title": proposal.Title, "body": proposal.Body, "head": proposal.Branch, "base": base, "draft": proposal.Draft}
	err = r.call(http.MethodPost, r.path("pulls"), wanted, &p)
	if _, text := refused(err); proposal.Draft && strings.Contains(strings.ToLower(text), "draft") {
		wanted["draft"], wanted["title"] = false, unreviewed+proposal.Title
		err = r.call(http.MethodPost, r.path("pulls"), wanted, &p)
	}
	return p, err
}

// hold makes a pull request a draft.
func (r *repo) hold(p *pull) error {
	if p.Draft || p.marked() {
		return nil
	}
	err := r.mutate("convertPullRequestToDraft", p)
	if _, final := errors.AsType[*refusal](err); final {
		return r.retitle(p, unreviewed+p.Title)
	}
	p.Draft = err == nil
	return err
}

// release makes a pull request ready for people's review.
func (r *repo) release(p *pull) error {
	if p.Draft {
		if err := r.mutate("markPullRequestReadyForReview", p); err != nil {
			return err
		}
		p.Draft = false
	}
	if p.marked() {
		return r.retitle(p, strings.TrimPrefix(p.Title, unreviewed))
	}
	return nil
}

func (r *repo) retitle(p *pull, title string) error {
	return r.call(http.MethodPatch, r.path("pulls/%d", p.Number), map[string]string{"title": title}, p)
}

// mutate does what the REST API cannot.
func (r *repo) mutate(mutation string, p *pull) error {
	_, err := r.run(map[string]any{
		"query":     "mutation($id: ID!) { " + mutation + "(input: {pullRequestId: $id}) { clientMutationId } }",
		"variables": map[string]string{"id": p.NodeID},
	}, "graphql", "--method=POST")
	return err
}

// Follow implements task.Forge.
func (f *Forge) Follow(ctx context.Context, place task.Place) error { return f.Git.Follow(ctx, place) }
