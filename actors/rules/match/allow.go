package match

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/danger"
	"deckd/actors/deck"
)

// Part is one thing that a call does, and that a rule must allow.
type Part struct {
	// Words are a command's.
	Words []string
	// Target is a real path, a URL or SERVER/TOOL. InProject is that path from its checkout on, if it lies in the session's project.
	Target, InProject string
}

func (p Part) String() string {
	words := make([]string, len(p.Words))
	for i, word := range p.Words {
		words[i] = Quote(word)
	}
	return cmp.Or(strings.Join(words, " "), p.InProject, p.Target)
}

// Parts takes a call apart. The error says why it goes to a person whatever the rules are.
func Parts(use *deck.Use, disk Disk) (place Place, parts []Part, err error) {
	switch {
	case use.Beyond != "":
		return place, nil, errors.New(use.Beyond)
	case len(use.Targets) == 0:
		return place, nil, errors.New("it does not say what it does")
	case use.Remote:
		disk = Unopened{}
	default:
		place = Locate(disk, use.Folder)
	}
	dir := use.Folder
	if use.Workdir != "" && use.Workdir != use.Folder {
		if dir = from(dir, use.Workdir); !stays(disk, place, dir, use.Workdir) {
			return place, nil, errors.New("it runs in a folder outside the project")
		}
	}
	for _, target := range use.Targets {
		found := []Part{{Target: target}}
		switch use.Kind {
		case deck.UseShell:
			found, err = commandParts(disk, place, dir, target)
		case deck.UseEdit, deck.UseRead:
			found[0], err = filePart(disk, place, dir, target, use.Kind)
		case deck.UseFetch, deck.UseMCP:
		}
		if parts = append(parts, found...); err != nil {
			return place, nil, err
		}
	}
	return place, parts, nil
}

// stays reports whether a change of folder keeps to the project. With a .. the way depends on who follows it.
func stays(disk Disk, place Place, dir, written string) bool {
	return place.Dir != "" && ups(written) == 0 && disk.IsDir(dir) && Locate(disk, dir).within(place.Name())
}

func commandParts(disk Disk, place Place, dir, line string) (parts []Part, err error) {
	commands, err := Plain(line)
	if err != nil {
		return nil, err
	}
	if reasons := danger.Shell(line); len(reasons) > 0 {
		return nil, flagged(reasons)
	}
	for i, words := range commands {
		if err := direct(words); err != nil {
			return nil, err
		}
		// Any later one could follow a link that an earlier command has made.
		if words[0] == "cd" && (i > 0 || len(words) != 2 || isFlag(words[1]) || !stays(disk, place, from(dir, words[1]), words[1])) {
			return nil, errors.New("a cd must come first, and lead without .. to a folder of the project")
		}
		parts = append(parts, Part{Words: words})
	}
	return parts, nil
}

func flagged(reasons []string) error {
	return fmt.Errorf("it is flagged: %s", strings.Join(reasons, ", "))
}

func filePart(disk Disk, place Place, dir, file string, kind deck.UseKind) (part Part, err error) {
	// Agents expand a tilde and trim a path, each in its own way.
	if ups(file) > 0 || file == "" || file[0] == '~' || file != strings.TrimSpace(file) || !printable(file, "") || len(file) > deck.PathLimit {
		return part, errors.New("its path holds .., ~ or something that does not print")
	}
	at := Locate(disk, from(dir, file))
	if place.Dir == "" || at.Dir == "" {
		return part, errors.New("deckd cannot tell where its path leads")
	}
	if kind == deck.UseEdit {
		reasons := append(danger.Path(from(dir, file)), danger.Path(at.Dir)...)
		if slices.Contains(segments(strings.ToLower(at.Dir)), ".git") {
			reasons = append(reasons, "changes git's own files")
		}
		if len(reasons) > 0 {
			return part, flagged(reasons[:1])
		}
	}
	if part.Target = at.Dir; at.within(place.Name()) {
		part.InProject, _ = deck.Below(cmp.Or(at.Top, place.Dir), at.Dir)
	}
	return part, nil
}

// Takes reports whether an allow of the pattern holds for a part of its own kind.
func (p Pattern) Takes(part Part) bool {
	switch p.Kind {
	case deck.UseShell:
		return p.Covers(part.Words)
	case deck.UseFetch:
		return p.coversURL(part.Target)
	case deck.UseMCP:
		return p.coversTool(toolParts(part.Target))
	default:
		return p.coversPath(part.Target, part.InProject)
	}
}

// Allow returns the rules that together allow a call, or why they do not. It does not look at denies.
func (s *Set) Allow(use *deck.Use, disk Disk) (rules []deck.Rule, err error) {
	place, parts, err := Parts(use, disk)
	for _, part := range parts {
		e := s.allowing(use.Kind, place, part)
		if e == nil {
			return nil, fmt.Errorf("no rule allows `%s`", deck.Line(part.String(), deck.SummaryLimit))
		}
		if !slices.Contains(rules, e.Rule) {
			rules = append(rules, e.Rule)
		}
	}
	return rules, err
}

// AllowsPart reports whether a rule allows one part of a call.
func (s *Set) AllowsPart(kind deck.UseKind, place Place, part Part) bool {
	return s.allowing(kind, place, part) != nil
}

func (s *Set) allowing(kind deck.UseKind, place Place, part Part) *entry {
	k := key{effect: deck.RuleAllows, kind: kind}
	if kind == deck.UseShell {
		k.program = family(part.Words[0])
	}
	for _, e := range s.entries[k] {
		if !e.Everywhere && !place.within(e.Project) {
			continue
		}
		own := part
		// Outside a repository, only the rule says where the project starts.
		if !e.Everywhere && place.Project == "" && part.InProject != "" {
			start, _ := deck.Below(e.Project, place.Dir)
			own.InProject = filepath.Join(start, part.InProject)
		}
		if e.Takes(own) {
			return e
		}
	}
	return nil
}
