// Package projects knows the folders in the project roots: it indexes them for agents, and offers those that a message names.
package projects

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

const maxProjects = 1000

// Offer is a project that a chat has been asked about.
type Offer struct {
	deck.Project
	Open bool `json:"open,omitempty"`
}

// Store keeps each chat's offers.
type Store interface {
	Offers(ctx context.Context, session string) ([]Offer, error)
	SetOffers(ctx context.Context, session string, offers []Offer) error
}

// Past is what the index needs of the ledger.
type Past interface {
	Heads(ctx context.Context) ([]ledger.Head, error)
	Describe(ctx context.Context, ids ...string) ([]deck.Conversation, error)
}

// Projects is safe for concurrent use. Without roots it reads nothing.
type Projects struct {
	Roots []string
	// Home is what ~ means in a message.
	Home string
	// Shared means that agents get the index.
	Shared  bool
	Store   Store
	Past    Past
	Changed func(topic deck.Topic, session string)

	offering sync.Mutex
}

// List reads the roots afresh, which is cheap. One that cannot be read holds nothing: its disk may be unplugged.
func (p *Projects) List() []deck.Project {
	projects, seen := []deck.Project{}, map[string]bool{}
	for _, root := range p.Roots {
		root, _ = filepath.EvalSymlinks(root) // Agents record their folder without links.
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			path, isDir := filepath.Join(root, entry.Name()), entry.IsDir()
			if entry.Type() == os.ModeSymlink {
				path, _ = filepath.EvalSymlinks(path)
				info, err := os.Stat(path)
				isDir = err == nil && info.IsDir()
			}
			if isDir && !strings.HasPrefix(entry.Name(), ".") && !seen[path] && len(projects) < maxProjects {
				projects, seen[path] = append(projects, deck.Project{Name: entry.Name(), Path: path}), true
			}
		}
	}
	return projects
}

// Holds reports whether a path is a folder, or lies in it.
func Holds(folder, path string) bool {
	_, inside := deck.Below(folder, path)
	return inside
}
