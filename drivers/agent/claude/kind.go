// Package claude follows Claude Code by its hooks, session files and transcripts, and drives it for chats.
package claude

import (
	"context"

	"deckd/config/paths"
	"deckd/drivers/agent"
	"deckd/drivers/agent/child"
)

// Name is Claude Code's name in deckd.
const Name = "claude"

// Kind registers Claude Code.
var Kind = agent.Kind{Name: Name, Open: open, Setup: newSetup, Gaps: gaps, Syntax: grammar}

func open(host agent.Host) agent.Driver {
	home := paths.Claude()
	inbox := &inbox{home: home}
	chats := &chatter{Host: host, home: home, children: map[string]*child.Child{}}
	passed := make(chan string, 64)
	statuses := &Statuses{Home: home, Placements: host.Placements(), Reporter: bystander{chats}, Sessions: host.Sessions, Lead: host.PromptLead, Passed: passed}
	transcripts := &Transcripts{Home: home, Placements: host.Placements(), Reporter: bystander{chats}, Problems: host.Problems, Prompted: inbox.prompted, Passed: passed}
	return agent.Driver{
		Hooks: Hooks{inbox, &statusLines{limits: host.Limits}, chats}, Control: inbox, Screen: Screen{}, Archive: Archive{home}, IsProcess: IsProcess, Launcher: launcher{home, host.Paths},
		Chatter: chats, Services: map[string]func(context.Context) error{"status": statuses.Serve, "transcripts": transcripts.Serve},
	}
}
