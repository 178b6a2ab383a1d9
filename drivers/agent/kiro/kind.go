// Package kiro watches Kiro CLI: version 3 by its hooks and transcripts, and version 2 by what it has stored.
package kiro

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"

	"deckd/drivers/agent"
)

// Name is Kiro's name in deckd.
const Name = "kiro"

// Kind registers Kiro.
var Kind = agent.Kind{Name: Name, Open: open, Setup: newSetup, Gaps: gaps}

func open(host agent.Host) agent.Driver {
	stores := findStores()
	follower := &follower{Placements: host.Placements(), Reporter: host.Sessions}
	return agent.Driver{
		Hooks: hooks{stores}, Archive: stores, IsProcess: isProcess,
		Services: map[string]func(context.Context) error{"transcripts": follower.serve},
	}
}

// stores says where Kiro keeps its conversations. It implements deck.Archive.
type stores struct {
	root     string
	database database
}

func findStores() stores {
	user, _ := os.UserHomeDir() // Without a home, it is just not found.
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(user, ".local", "share"))
	switch runtime.GOOS {
	case "darwin":
		data = filepath.Join(user, "Library", "Application Support")
	case "windows":
		data = os.Getenv("LOCALAPPDATA")
	}
	return stores{cmp.Or(os.Getenv("KIRO_HOME"), filepath.Join(user, ".kiro")), database(filepath.Join(data, "kiro-cli", "data.sqlite3"))}
}
