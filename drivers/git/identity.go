package git

import (
	"context"
	"regexp"
	"strings"

	"deckd/actors/deck"
)

// Clones tells the clones of a repository from other folders. It reaches no remote.
type Clones struct{}

func offline(ctx context.Context, dir string) *runner {
	return &runner{ctx: ctx, dir: dir, env: []string{"GIT_ALLOW_PROTOCOL=none", "GIT_NO_REPLACE_OBJECTS=1"}}
}

// Root returns the main checkout of the repository around a folder, or "".
func (Clones) Root(dir string) string {
	found, _ := find(dir)
	return found.root
}

// Identify leaves out what a folder does not have.
func (Clones) Identify(ctx context.Context, dir string) deck.RepoIdentity {
	git := offline(ctx, dir)
	first, _ := git.run("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
	return deck.RepoIdentity{Commit: strings.TrimSpace(first), Remote: originOf(git)}
}

// Compare says which parts of an identity a repository has. It walks no history.
func (Clones) Compare(ctx context.Context, dir string, wanted deck.RepoIdentity) (commit, remote bool) {
	git := offline(ctx, dir)
	if len(wanted.Commit) >= 40 && strings.Trim(wanted.Commit, "0123456789abcdef") == "" {
		_, err := git.run("cat-file", "-e", wanted.Commit)
		commit = err == nil
	}
	return commit, wanted.Remote != "" && originOf(git) == wanted.Remote
}

func originOf(git *runner) string {
	url, _ := git.run("config", "--get", "remote.origin.url")
	return plainRemote(strings.TrimSpace(url))
}

// plainRemote is the same for a repository's HTTPS and SSH addresses, and has no credentials. A path means nothing on another machine.
func plainRemote(url string) string {
	parts := regexp.MustCompile(`^(?:[a-z+]+://(?:.*@)?([^/:@]+)(?::\d*)?/|(?:[^/]*@)?([^/:@\\]{2,}):)/?([^/?#][^?#]*?)(?:\.git)?/*(?:[?#].*)?$`).FindStringSubmatch(url)
	if parts == nil || strings.HasPrefix(url, "file:") || parts[1] == "" && strings.Contains(url, "://") {
		return ""
	}
	return strings.ToLower(parts[1]+parts[2]) + "/" + parts[3]
}
