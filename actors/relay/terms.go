package relay

import (
	"path/filepath"
	"slices"

	"deckd/actors/deck"
)

const maxProjects = 100

// Terms are what the hub may do and see.
type Terms struct {
	deck.RelayTerms
	projectOf func(dir string) string
}

// SharesAll reports whether no project is kept from the hub.
func (t Terms) SharesAll() bool { return len(t.Projects) == 0 }

// SharesFolder reports whether a folder, or the repository whose worktree it is, lies in a shared project.
func (t Terms) SharesFolder(dir string) bool {
	if t.SharesAll() {
		return true
	}
	if !filepath.IsAbs(dir) {
		return false
	}
	dir = resolve(dir)
	return t.holds(dir) || t.holds(resolve(t.projectOf(dir)))
}

func (t Terms) holds(dir string) bool {
	return slices.ContainsFunc(t.Projects, func(shared string) bool { return deck.Within(shared, dir) != dir })
}

// resolve follows the links in as much of a path as still exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path = filepath.Clean(path); filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// Shares goes by the folder in which a session began.
func (t Terms) Shares(session *deck.SessionDetail) bool {
	return t.SharesFolder(session.Began)
}

// Scope is the lesser of a caller's and what the hub is allowed.
func (t Terms) Scope(caller deck.Scope) deck.Scope {
	for _, scope := range allowances {
		if caller.Includes(scope) && t.Allow.Includes(scope) {
			return scope
		}
	}
	return ""
}

// allowances are what a hub can be allowed, the most first.
var allowances = []deck.Scope{deck.ScopeAct, deck.ScopeAnswer, deck.ScopeView}

func checkTerms(terms *deck.RelayTerms) error {
	if !slices.Contains(allowances, terms.Allow) {
		return deck.Errorf(deck.Invalid, "a hub can be allowed view, answer or act")
	}
	if len(terms.Projects) > maxProjects {
		return deck.Errorf(deck.TooLarge, "at most %d projects can be named; name the folder that holds them", maxProjects)
	}
	for i, dir := range terms.Projects {
		if !filepath.IsAbs(dir) {
			return deck.Errorf(deck.Invalid, "name the project %q by an absolute path", deck.Line(dir, deck.PathLimit))
		}
		terms.Projects[i] = resolve(dir)
	}
	return nil
}
