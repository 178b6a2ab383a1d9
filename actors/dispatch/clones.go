package dispatch

import (
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// Clones tells the clones of a repository from other folders.
type Clones interface {
	// Root is the main checkout of the repository around a folder, or "".
	Root(dir string) string
	Identify(ctx context.Context, dir string) deck.RepoIdentity
	Compare(ctx context.Context, dir string, wanted deck.RepoIdentity) (commit, remote bool)
}

// Roots lists the repositories of some folders.
func (d *Dispatcher) Roots(folders []string) (roots []string) {
	for _, folder := range folders {
		if root := d.Clones.Root(folder); root != "" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// Find chooses among known folders. With an identity, a path or a name only decides between clones, since two projects may share either.
func (d *Dispatcher) Find(ctx context.Context, folders []string, repo string, identity deck.RepoIdentity) (string, error) {
	anonymous := identity == deck.RepoIdentity{}
	if anonymous && slices.Contains(folders, repo) {
		return repo, nil
	}
	var best []string
	var bestRank int
	for _, root := range d.Roots(folders) {
		commit, remote := d.Clones.Compare(ctx, root, identity)
		if !commit && !remote && (!anonymous || root != repo && deck.FolderName(root) != repo) {
			continue
		}
		rank := 1
		for _, sign := range []bool{remote, commit, root == repo, deck.FolderName(root) == deck.FolderName(repo)} {
			if rank *= 2; sign {
				rank++
			}
		}
		if rank > bestRank {
			best, bestRank = []string{root}, rank
		} else if rank == bestRank {
			best = append(best, root)
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", deck.Errorf(deck.Unavailable, "it has not found the repository in time")
	case len(best) == 0:
		return "", deck.Errorf(deck.NotFound, "it shares no repository like %s; run an agent in its clone, or name that in its config.toml", deck.Line(repo, deck.PathLimit))
	case len(best) > 1:
		return "", deck.Errorf(deck.Conflict, "it has several such repositories; name one of %s", strings.Join(best, ", "))
	}
	return best[0], nil
}
