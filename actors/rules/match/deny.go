package match

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/danger"
	"deckd/actors/deck"
)

const (
	// maxFolders bounds the folders of one command from which its paths are read.
	maxFolders = 4
	// maxLookups bounds the paths of one call whose links are followed. The others count as they are written.
	maxLookups = 256
	// maxGlobs bounds the globs of one call that are expanded.
	maxGlobs = 8
)

// hunt is one call on its way past the denies.
type hunt struct {
	*Set
	disk    Disk
	folders []string // where the call may run; the first is the session's
	places  []Place  // of those, once they are needed
	lookups int
	globs   int
}

// Deny returns a rule that denies the call, if there is one.
func (s *Set) Deny(use *deck.Use, disk Disk) (deck.Rule, bool) {
	if use.Remote {
		disk = Unopened{}
	}
	h := hunt{Set: s, disk: disk, folders: []string{use.Folder}}
	if use.Workdir != "" && use.Workdir != use.Folder {
		h.folders = append(h.folders, from(use.Folder, use.Workdir))
	}
	for _, target := range use.Targets {
		var found *entry
		switch use.Kind {
		case deck.UseShell:
			found = h.command(target)
		case deck.UseFetch:
			found = h.url(target)
		case deck.UseMCP:
			parts := toolParts(target)
			found = h.first(s.denies(deck.UseMCP, ""), func(e *entry) bool { return e.catchesTool(parts) })
		default:
			found = h.files(use.Kind, []string{target, strings.TrimSpace(target)}, false)
		}
		if found != nil {
			return found.Rule, true
		}
	}
	return deck.Rule{}, false
}

func (h *hunt) locate() []Place {
	for _, dir := range h.folders[len(h.places):] {
		h.places = append(h.places, Locate(h.disk, dir))
	}
	return h.places
}

func (h *hunt) holds(e *entry) bool {
	return e.Everywhere || slices.ContainsFunc(h.locate(), func(p Place) bool { return p.touches(e.Project) })
}

func (h *hunt) first(entries []*entry, catches func(*entry) bool) *entry {
	for _, e := range entries {
		if catches(e) && h.holds(e) {
			return e
		}
	}
	return nil
}

func (h *hunt) command(line string) *entry {
	survey := danger.Examine(line, h.home)
	named := survey.Read
	for _, words := range survey.Commands {
		switch name := danger.Program(words[0]); {
		case (name == "cd" || name == "pushd") && len(words) > 1 && len(h.folders) < maxFolders:
			h.folders = append(h.folders, from(h.folders[len(h.folders)-1], h.expand(words[len(words)-1])))
		default:
			named = append(named, mayRead(name, words[1:])...)
		}
	}
	unnamed := h.denies(deck.UseShell, "")
	watched := func(program string) bool {
		return len(h.denies(deck.UseShell, program)) > 0 || slices.ContainsFunc(unnamed, func(e *entry) bool { return e.names(program) })
	}
	for _, seen := range sightings(line, survey, watched) {
		if seen.program == "" {
			continue // That key holds the unnamed rules.
		}
		if e := cmp.Or(
			h.first(h.denies(deck.UseShell, seen.program), func(e *entry) bool { return e.catches(seen) }),
			h.first(unnamed, func(e *entry) bool { return e.names(seen.program) && e.catches(seen) }),
		); e != nil {
			return e
		}
	}
	for i, word := range named {
		if _, value, valued := strings.Cut(word, "="); valued && !strings.Contains(word[:len(word)-len(value)], "/") {
			named[i] = value
		}
		if strings.Contains(word, "://") {
			if e := h.url(named[i]); e != nil {
				return e
			}
		}
	}
	return cmp.Or(h.globbed(deck.UseEdit, survey.Written), h.globbed(deck.UseRead, named))
}

// mayRead returns the arguments that could name what a program reads.
func mayRead(program string, args []string) (named []string) {
	if slices.Contains([]string{"echo", "printf", "ls", "stat", "test", "["}, program) || program == "git" && slices.Contains(args, "check-ignore") {
		return nil
	}
	for i, word := range args {
		excluded := strings.HasPrefix(word, "--exclude") || i > 0 && (args[i-1] == "--exclude" || args[i-1] == "--exclude-dir")
		if !excluded {
			named = append(named, word)
		}
	}
	return named
}

// globbed tries a command's paths, and then the files that a glob in their last name stands for, as in `cat .env*`.
func (h *hunt) globbed(kind deck.UseKind, words []string) *entry {
	if len(h.denies(kind, "")) == 0 {
		return nil
	}
	files := slices.Clip(words)
	for _, word := range words {
		for _, folder := range h.folders {
			dir, pattern := filepath.Split(from(folder, h.expand(word)))
			if !strings.ContainsAny(pattern, "*?[") || h.globs == maxGlobs {
				break
			}
			h.globs++
			for _, name := range h.disk.Names(dir) {
				if matches, _ := filepath.Match(pattern, name); matches && (name[0] != '.' || pattern[0] == '.') {
					files = append(files, dir+name)
				}
			}
		}
	}
	return h.files(kind, files, kind == deck.UseRead)
}

func (p Pattern) names(program string) bool { return glob(family(p.parts[0]), program) }

func (h *hunt) url(address string) *entry {
	hosts := hostsIn(address)
	return h.first(h.denies(deck.UseFetch, ""), func(e *entry) bool { return slices.ContainsFunc(hosts, e.catchesHost) })
}

func (h *hunt) expand(file string) string {
	if file == "~" || strings.HasPrefix(file, "~/") {
		return h.home + file[1:]
	}
	return file
}

// files tries paths, or words that are only guessed to be paths.
func (h *hunt) files(kind deck.UseKind, files []string, guessed bool) *entry {
	entries := h.denies(kind, "")
	if len(entries) == 0 {
		return nil
	}
	seen := map[string]bool{}
	for _, file := range files {
		for _, dir := range h.folders {
			whole := from(dir, h.expand(file))
			if file == "" || seen[whole] {
				continue
			}
			seen[whole] = true
			// A bare word that names no file is none, as in `kubectl get secrets`.
			if e := h.file(entries, whole); e != nil && (!guessed || strings.ContainsAny(file, "./*") || !h.disk.Lacks(whole)) {
				return e
			}
		}
	}
	return nil
}

// file tries a path as it is written and as it leads. A project's rule also guards its files from sessions elsewhere.
func (h *hunt) file(entries []*entry, whole string) *entry {
	places := []Place{{Dir: filepath.Clean(whole)}}
	if h.lookups++; h.lookups <= maxLookups && len(whole) <= 2*deck.PathLimit {
		places = append(places, Locate(h.disk, whole))
		if ups(whole) > 0 {
			places = append(places, Locate(h.disk, places[0].Dir))
		}
	}
	session := h.locate()[0]
	for _, at := range places {
		lower := strings.ToLower(at.Dir)
		for _, e := range entries {
			for _, n := range e.nets {
				if at.Dir != "" && n.catches(at.Dir, lower, e.Project, session.Top) && (h.holds(e) || at.touches(e.Project)) {
					return e
				}
			}
		}
	}
	return nil
}
