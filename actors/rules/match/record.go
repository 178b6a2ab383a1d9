package match

import (
	"cmp"
	"slices"

	"deckd/actors/danger"
	"deckd/actors/deck"
)

// Record holds all that some calls would have done, also those that no rule could allow.
type Record struct {
	disk  Disk
	parts map[deck.UseKind][]Part
}

// NewRecord returns an empty one.
func NewRecord(disk Disk) Record { return Record{disk, map[deck.UseKind][]Part{}} }

// Add takes a call.
func (r Record) Add(use *deck.Use) {
	disk := r.disk
	if use.Remote {
		disk = Unopened{}
	}
	for _, target := range use.Targets {
		parts := []Part{{Target: target}}
		switch use.Kind {
		case deck.UseShell:
			parts = nil
			for _, words := range danger.Examine(target, "~").Commands {
				parts = append(parts, Part{Words: words})
			}
		case deck.UseEdit, deck.UseRead:
			place, at := Locate(disk, use.Folder), Locate(disk, from(use.Folder, target))
			rest, _ := deck.Below(cmp.Or(place.Top, place.Dir), at.Dir)
			parts[0] = Part{Target: at.Dir, InProject: rest}
		case deck.UseFetch, deck.UseMCP:
		}
		r.parts[use.Kind] = append(r.parts[use.Kind], parts...)
	}
}

// Meets reports whether an allow of the pattern would hold for any part of any of the calls.
func (r Record) Meets(p Pattern) bool { return slices.ContainsFunc(r.parts[p.Kind], p.Takes) }
