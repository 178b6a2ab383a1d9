// Package critter holds the sprites that every surface draws. The page imports the same file.
package critter

import (
	_ "embed"
	"encoding/json"
	"hash/fnv"
	"slices"
	"sync"
)

//go:embed critters.json
var data []byte

// Art is the sprites. A row has a letter of the palette or of a coat for each pixel, and a dot for none.
type Art struct {
	Size    int                  `json:"size"`
	Palette map[string]string    `json:"palette"`
	Coats   []map[string]string  `json:"coats"`
	Hats    []Hat                `json:"hats"`
	Parts   map[string][]string  `json:"parts"`
	Poses   map[string][][]Layer `json:"poses"` // frames of layers
}

// Hat is what the critters of one project wear.
type Hat struct {
	Name string   `json:"name"`
	Rows []string `json:"rows"`
}

// Layer places a part, or the hat.
type Layer struct {
	Part string `json:"part"`
	X    int    `json:"x"`
	Y    int    `json:"y"`
}

// Load decodes the sprites on its first call.
var Load = sync.OnceValue(func() *Art {
	art := new(Art)
	if err := json.Unmarshal(data, art); err != nil {
		panic(err) // The file is part of the program.
	}
	return art
})

// HatNames lists the hats.
func (a *Art) HatNames() (names []string) {
	for _, hat := range a.Hats {
		names = append(names, hat.Name)
	}
	return names
}

// Hat returns the chosen hat, or else the one that the project's name picks.
func (a *Art) Hat(project, chosen string) Hat {
	if i := slices.Index(a.HatNames(), chosen); i >= 0 {
		return a.Hats[i]
	}
	return pick(a.Hats, project)
}

// Coat returns the colours that a session's id picks.
func (a *Art) Coat(session string) map[string]string { return pick(a.Coats, session) }

func pick[T any](choices []T, name string) T {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name)) // It cannot fail.
	return choices[int64(hash.Sum32())%int64(len(choices))]
}
