// Package opencode follows opencode through a plugin, which runs inside each of its processes.
package opencode

import (
	"context"
	"path/filepath"

	"deckd/config/paths"
	"deckd/drivers/agent"
)

// Name is opencode's name in deckd.
const Name = "opencode"

// Kind registers opencode.
var Kind = agent.Kind{Name: Name, Open: open, Setup: newSetup, Gaps: gaps, Syntax: grammar}

// Socket is where plugins connect. Its name is shorter than the API socket's, whose length deckd checks at its start.
func Socket(home paths.Paths) string { return filepath.Join(home.State, "oc.sock") }

func open(host agent.Host) agent.Driver {
	links := &links{Host: host, bySession: map[string]*link{}, byPID: map[int]*link{}, expected: map[int]chan int{}, chats: map[string]*chat{}}
	archive := newArchive()
	launcher := launcher{filepath.Dir(archive.dir), host.Paths}
	return agent.Driver{
		Hooks: hooks{}, Control: links, Screen: Screen{}, Archive: archive, Launcher: launcher, IsProcess: isProcess,
		Chatter:  &chatter{links: links, archive: archive, launcher: launcher},
		Services: map[string]func(context.Context) error{"plugins": links.serve},
	}
}
