package match

import (
	"path/filepath"
	"strings"

	"deckd/actors/deck"
)

// Disk is what a verdict needs to know of the files.
type Disk interface {
	// Resolve follows the links in an absolute path, which need not exist. It is not sure after a loop or a folder that it may not read.
	Resolve(file string) (resolved string, sure bool)
	// Checkout returns the top of the checkout that holds a real path, and its project, which all worktrees share.
	// Both are empty outside a repository.
	Checkout(file string) (top, project string)
	IsDir(file string) bool
	// Lacks reports whether there is surely no such file.
	Lacks(file string) bool
	// Names lists what is in a folder, as far as that is quick.
	Names(dir string) []string
}

// Unopened is a Disk for paths that must not be opened.
type Unopened struct{}

// Resolve implements Disk.
func (Unopened) Resolve(file string) (string, bool) { return filepath.Clean(file), true }

// Checkout implements Disk.
func (Unopened) Checkout(string) (top, project string) { return "", "" }

// IsDir implements Disk.
func (Unopened) IsDir(string) bool { return false }

// Lacks implements Disk.
func (Unopened) Lacks(string) bool { return false }

// Names implements Disk.
func (Unopened) Names(string) []string { return nil }

type entry struct {
	deck.Rule
	Pattern
	nets []net
}

// key finds the rules that can concern a call. The program is empty except in a shell rule that names it in full.
type key struct {
	effect  deck.Verdict
	kind    deck.UseKind
	program string
}

// Set is rules, ready for calls. Once it is filled it is safe for concurrent use.
type Set struct {
	home    string
	entries map[key][]*entry
	effects map[deck.Verdict]bool
}

// NewSet returns an empty set for the user with this home.
func NewSet(home string) *Set {
	return &Set{home: home, entries: map[key][]*entry{}, effects: map[deck.Verdict]bool{}}
}

// Add takes a rule whose project is a real path.
func (s *Set) Add(rule deck.Rule, disk Disk) error {
	pattern, err := Parse(rule.Pattern, rule.Effect, s.home)
	if err != nil {
		return err
	}
	e, k := &entry{Rule: rule, Pattern: pattern}, key{effect: rule.Effect, kind: pattern.Kind}
	s.effects[rule.Effect] = true
	switch {
	case pattern.Kind == deck.UseShell && !strings.Contains(pattern.parts[0], star):
		k.program = family(pattern.parts[0])
	case rule.Effect == deck.RuleDenies && (pattern.Kind == deck.UseEdit || pattern.Kind == deck.UseRead):
		e.nets = pattern.nets(disk)
	}
	s.entries[k] = append(s.entries[k], e)
	return nil
}

// Has reports whether any rule has the effect.
func (s *Set) Has(effect deck.Verdict) bool { return s.effects[effect] }

func (s *Set) denies(kind deck.UseKind, program string) []*entry {
	return s.entries[key{deck.RuleDenies, kind, program}]
}

// Place is where a folder lies.
type Place struct {
	Dir string // without links
	// Top and Project are empty outside a repository.
	Top, Project string
}

// Locate finds a folder's place. A relative one has none.
func Locate(disk Disk, dir string) (place Place) {
	if !filepath.IsAbs(dir) {
		return place
	}
	if resolved, sure := disk.Resolve(dir); sure {
		place.Dir = resolved
		place.Top, place.Project = disk.Checkout(resolved)
	}
	return place
}

// Name is the path by which a rule names the place's project.
func (p Place) Name() string {
	if p.Project != "" {
		return p.Project
	}
	return p.Dir
}

// within is for allows: a repository that lies inside a project is another one.
func (p Place) within(project string) bool {
	if p.Project != "" {
		return p.Project == project
	}
	_, inside := deck.Below(project, p.Dir)
	return inside
}

// touches is for denies, which reach all that lies in their folder.
func (p Place) touches(project string) bool {
	_, inside := deck.Below(project, p.Dir)
	_, worktreeInside := deck.Below(project, p.Project)
	return inside || worktreeInside
}

// from puts a folder before a relative path, and leaves any .. for the disk to follow.
func from(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return dir + string(filepath.Separator) + file
}
