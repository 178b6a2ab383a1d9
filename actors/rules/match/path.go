package match

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/deck"
)

func parsePath(text, home string) (parts []string, absolute bool, err error) {
	if strings.HasSuffix(text, "/") || text == "." {
		text += "/**"
	}
	parts = segments(starred(text))
	if absolute = filepath.IsAbs(text); strings.HasPrefix(text, "~/") && filepath.IsAbs(home) {
		parts, absolute = append(segments(home), parts[1:]...), true
	}
	switch {
	case slices.Contains(parts, ".."):
		err = errors.New("a path may not hold `..`; write it from the root or from ~/")
	case len(parts) == 0 || strings.HasPrefix(text, "~") && !absolute:
		err = errors.New("write a path from the project, from ~/ or from the root")
	case strings.Contains(text, "{") && strings.Contains(text, ","):
		err = errors.New("a path has only the wildcards * and **; add a rule for each alternative")
	}
	return parts, absolute, err
}

func segments(file string) []string {
	return slices.DeleteFunc(strings.Split(filepath.ToSlash(file), "/"), func(segment string) bool { return segment == "" || segment == "." })
}

func matchesSegments(parts, names []string) bool {
	return sequence(parts, names, func(part string) bool { return part == anyWords }, glob)
}

// coversPath takes a real path, and the same from its checkout on if it lies in the project.
func (p Pattern) coversPath(file, inProject string) bool {
	if p.absolute {
		return matchesSegments(p.parts, segments(file))
	}
	return inProject != "" && matchesSegments(p.parts, segments(inProject))
}

// net is a path pattern as a deny reads it: at any depth, with all that lies below, and in any case.
type net struct {
	absolute bool
	parts    []string
	// needle is text that every path in it holds.
	needle string
}

func newNet(parts []string, absolute bool) net {
	n := net{absolute: absolute}
	if !absolute {
		n.parts = []string{anyWords}
	}
	for _, part := range parts {
		n.parts = append(n.parts, strings.ToLower(part))
		for piece := range strings.SplitSeq(strings.ToLower(part), star) {
			if len(piece) >= len(n.needle) {
				n.needle = piece
			}
		}
	}
	n.parts = append(n.parts, anyWords)
	return n
}

// nets has a second one where the start of an absolute pattern is a link.
func (p Pattern) nets(disk Disk) []net {
	nets := []net{newNet(p.parts, p.absolute)}
	if !p.absolute {
		return nets
	}
	fixed := slices.IndexFunc(append(slices.Clip(p.parts), star), func(part string) bool { return strings.Contains(part, star) })
	start := filepath.Join(p.parts[:fixed]...)
	if filepath.VolumeName(start) == "" {
		start = string(filepath.Separator) + start
	}
	if resolved, sure := disk.Resolve(start); sure && resolved != start {
		nets = append(nets, newNet(append(segments(resolved), p.parts[fixed:]...), true))
	}
	return nets
}

// catches takes a path, also in lower case. The folders above it that are given, if any, match no relative pattern.
func (n net) catches(file, lower string, tops ...string) bool {
	if !strings.Contains(lower, n.needle) {
		return false
	}
	for _, top := range tops {
		if rest, inside := deck.Below(top, file); inside && !n.absolute {
			return matchesSegments(n.parts, segments(strings.ToLower(rest)))
		}
	}
	return matchesSegments(n.parts, segments(lower))
}
