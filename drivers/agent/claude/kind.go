// Package claude follows Claude Code: its hooks, its session files and its transcripts.
package claude

import (
	"context"

	"deckd/config/paths"
	"deckd/drivers/agent"
)

// Name is Claude Code's name in deckd.
const Name = "claude"

// Kind registers Claude Code.
var Kind = agent.Kind{Name: Name, Open: open, Setup: newSetup, Gaps: gaps, Syntax: grammar}

func open(host agent.Host) agent.Driver {
	home := paths.Claude()
	inbox := &inbox{home: home}
	statuses := &Statuses{Home: home, Placements: host.Placements(), Reporter: host.Sessions, Lead: host.PromptLead}
	transcripts := &Transcripts{Home: home, Placements: host.Placements(), Reporter: host.Sessions, Problems: host.Problems, Prompted: inbox.prompted}
	return agent.Driver{
		Hooks: Hooks{inbox, &statusLines{limits: host.Limits}}, Control: inbox, Screen: Screen{}, Archive: Archive{home}, IsProcess: IsProcess, Launcher: launcher{home, host.Paths},
		Services: map[string]func(context.Context) error{"status": statuses.Serve, "transcripts": transcripts.Serve},
	}
}
