// Package codex follows Codex. Threads on its shared app-server come over a link to that server;
// each chat has a private one; all others come from hooks and rollouts.
package codex

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/drivers/agent"
	"deckd/drivers/process"
)

// Name is Codex's name in deckd.
const Name = "codex"

// Kind registers Codex.
var Kind = agent.Kind{Name: Name, Open: open, Setup: newSetup, Gaps: gaps, Syntax: grammar}

var unknownRecord = deck.Problem{
	Code: "codex_unknown_record", Warning: true,
	Message: "Codex sent or wrote something that deckd does not know, which was skipped",
	Fix:     "nothing, unless its sessions look wrong; then update deckd",
}

func open(host agent.Host) agent.Driver {
	home, placements, receipts := findHome(), host.Placements(), new(receipts)
	link := &link{Host: host, home: home, placements: placements, receipts: receipts, chats: &chatter{Host: host, home: home}}
	rollouts := &rollouts{Host: host, home: home, placements: placements, receipts: receipts, link: link}
	prompts := newPrompts(host)
	return agent.Driver{
		Hooks:     hooks{link: link, receipts: receipts, prompts: prompts, optIn: approvalsFile(host.Paths)},
		Control:   control{link: link, receipts: receipts, home: home, clogged: new(sync.Map)},
		Archive:   &archive{home: home, limits: host.Limits},
		Screen:    Screen{},
		Chatter:   link.chats,
		IsProcess: isProcess,
		Launcher:  launcher{home, new(sync.Mutex), link.chats.mark()},
		Services: map[string]func(context.Context) error{
			"link": link.serve, "rollouts": rollouts.serve, "prompts": prompts.serve,
			"startups": (&startups{host, home, placements, link.chats}).serve, "titles": (&titles{host, home, host.Placements(), link}).serve,
		},
	}
}

// home is Codex's own folder.
type home string

func findHome() home {
	user, _ := os.UserHomeDir() // Without a home, Codex has no default folder either.
	dir, _ := filepath.Abs(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(user, ".codex")))
	return home(dir)
}

func (h home) path(parts ...string) string { return filepath.Join(string(h), filepath.Join(parts...)) }

// locks holds a file for each thread that some process has loaded. One that is killed leaves its files behind.
func (h home) locks() string { return h.path("thread-writer-locks") }

func (h home) lock(thread string) string { return filepath.Join(h.locks(), thread+".lock") }

// approvalsFile exists while `setup --codex-approvals` is in force. The hook's text stays the same, and so keeps its trust.
func approvalsFile(own paths.Paths) string { return filepath.Join(own.Data, "codex-approvals") }

func isProcess(pid int) bool {
	command := process.Command(pid)
	return len(command) > 0 && strings.HasPrefix(filepath.Base(command[0]), Name)
}
