// Package rules keeps the rules that answer for a person, and judges tool calls by them.
// The session's actor does the rest: it answers, refuses and audits.
package rules

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/rules/match"
)

const maxRules = 1000

// Store keeps rules.
type Store interface {
	// Rules returns them in any order.
	Rules(ctx context.Context) ([]deck.Rule, error)
	PutRule(ctx context.Context, rule deck.Rule) error
	RemoveRule(ctx context.Context, id string) error
	// Decisions passes the recent requests and answers, oldest first, with the interruptions and ends of calls of sessions that are awaited.
	Decisions(ctx context.Context, awaited func(session string) bool, each func(deck.Event)) error
}

// Options wire Rules to the rest of deckd.
type Options struct {
	Store Store
	// Checkout is as in match.Disk.
	Checkout func(path string) (top, project string)
	// Home is the user's.
	Home string
	// Folders lists those where agents have run.
	Folders func(ctx context.Context) ([]string, error)
	// Gaps says where the agents, as they are set up now, escape a deny.
	Gaps func() []deck.Gap
}

// Rules is safe for concurrent use. Judging takes no lock.
type Rules struct {
	Options
	disk    match.Disk
	changes sync.Mutex
	current atomic.Pointer[edition]
}

// edition is the rules between two changes.
type edition struct {
	list []deck.Rule
	set  *match.Set
}

// Open loads the rules.
func Open(ctx context.Context, options Options) (*Rules, error) {
	r := &Rules{Options: options, disk: disk{options.Checkout}}
	list, err := r.Store.Rules(ctx)
	if err != nil {
		return nil, fmt.Errorf("load rules: %w", err)
	}
	slices.SortFunc(list, func(a, b deck.Rule) int { return a.AddedAt.Compare(b.AddedAt) })
	return r, r.publish(list, func() error { return nil })
}

func (r *Rules) publish(list []deck.Rule, store func() error) error {
	set := match.NewSet(r.Home)
	for _, rule := range list {
		// An allow that a later release refuses allows nothing, but a deny must not lapse unseen.
		if err := set.Add(rule, r.disk); err != nil && rule.Effect == deck.RuleDenies {
			return fmt.Errorf("rule %s: %w", rule.ID, err)
		}
	}
	err := store()
	if err == nil {
		r.current.Store(&edition{list, set})
	}
	return err
}

// List returns the rules, oldest first.
func (r *Rules) List() []deck.Rule { return append([]deck.Rule{}, r.current.Load().list...) }

// Add makes a rule, or returns the one that says the same. Unless the caller is local, its project must be known.
func (r *Rules) Add(ctx context.Context, by string, asked deck.NewRule, local bool) (deck.Rule, error) {
	if asked.Effect != deck.RuleAllows && asked.Effect != deck.RuleDenies {
		return deck.Rule{}, deck.Errorf(deck.Invalid, `effect must be "allow" or "deny", not %q`, deck.Line(string(asked.Effect), deck.NameLimit))
	}
	if asked.Everywhere == (asked.Project != "") {
		return deck.Rule{}, deck.Errorf(deck.Invalid, "give either a project or everywhere")
	}
	asked.Pattern = strings.Trim(asked.Pattern, " \t\n")
	if _, err := match.Parse(asked.Pattern, asked.Effect, r.Home); err != nil {
		return deck.Rule{}, deck.Errorf(deck.Invalid, "%q is no pattern: %v", deck.Line(asked.Pattern, deck.SummaryLimit), err)
	}
	if !asked.Everywhere {
		place, err := r.locate(ctx, asked.Project, local)
		if err != nil {
			return deck.Rule{}, err
		}
		asked.Project = place.Name()
	}
	const idLength = 8
	id := deck.Digest(string(asked.Effect), asked.Pattern, asked.Project)[:idLength]
	rule := deck.Rule{ID: id, NewRule: asked, By: by, AddedAt: time.Now().Truncate(time.Microsecond).UTC()}

	r.changes.Lock()
	defer r.changes.Unlock()
	list := r.List()
	if i := slices.IndexFunc(list, func(old deck.Rule) bool { return old.NewRule == asked }); i >= 0 {
		return list[i], nil
	}
	if len(list) >= maxRules {
		return deck.Rule{}, deck.Errorf(deck.Conflict, "there are already %d rules; remove some", maxRules)
	}
	return rule, r.publish(append(list, rule), func() error { return r.Store.PutRule(ctx, rule) })
}

// Remove drops the rule that has the id, or the only one whose id starts so.
func (r *Rules) Remove(ctx context.Context, id string) (deck.Rule, error) {
	r.changes.Lock()
	defer r.changes.Unlock()
	named := func(rule deck.Rule) bool { return id != "" && strings.HasPrefix(rule.ID, id) }
	list := r.List()
	i := slices.IndexFunc(list, named)
	if i < 0 {
		return deck.Rule{}, deck.Errorf(deck.NotFound, "no rule has the id %q; `deckctl rules ls` lists them", deck.Line(id, deck.NameLimit))
	}
	if slices.ContainsFunc(list[i+1:], named) {
		return deck.Rule{}, deck.Errorf(deck.Conflict, "several rules have an id that starts with %q; give more of it", id)
	}
	removed := list[i]
	return removed, r.publish(slices.Delete(list, i, i+1), func() error { return r.Store.RemoveRule(ctx, removed.ID) })
}

// Projects lists those that a caller on TCP may name: where agents have run, and those of the rules.
func (r *Rules) Projects(ctx context.Context) ([]string, error) {
	folders, err := r.Folders(ctx)
	for _, rule := range r.List() {
		folders = append(folders, rule.Project)
	}
	slices.Sort(folders)
	projects := []string{}
	for _, dir := range slices.Compact(folders) {
		if place := match.Locate(r.disk, dir); r.disk.IsDir(place.Dir) {
			projects = append(projects, place.Name())
		}
	}
	slices.Sort(projects)
	return slices.Compact(projects), err
}

func (r *Rules) locate(ctx context.Context, dir string, local bool) (place match.Place, err error) {
	shown := deck.Line(dir, deck.PathLimit)
	if !filepath.IsAbs(dir) {
		return place, deck.Errorf(deck.Invalid, "a project is a folder's whole path, which %q is not", shown)
	}
	if !local {
		known, err := r.Projects(ctx)
		if err != nil {
			return place, err
		}
		if !slices.Contains(known, filepath.Clean(dir)) {
			return place, deck.Errorf(deck.Forbidden, "over TCP a project must be one where an agent has run, which %s is not; use deckctl on its machine", shown)
		}
		dir = filepath.Clean(dir)
	}
	if place = match.Locate(r.disk, dir); !r.disk.IsDir(place.Dir) {
		return place, deck.Errorf(deck.NotFound, "there is no folder %s", shown)
	}
	return place, nil
}
