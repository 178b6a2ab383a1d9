package orca

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	app "deckd/drivers/host/orca"
	"deckd/drivers/watch"
)

// recheckAfter is how often Orca is asked whether an unchanged agent still runs. It may list one that has left.
const recheckAfter = 10 * time.Second

// roster keeps the board in line with Orca's list.
type roster struct {
	agent.Host
	orca       app.App
	placements *watch.Placements
	seen       map[string]sighting // by pane key
	paneOf     map[int]string      // by process
}

// row is an agent with its worktree.
type row struct {
	app.Agent
	worktree *app.Worktree
}

func (r row) local() bool { return cmp.Or(r.worktree.HostID, "local") == "local" }

// sighting is the last look at an agent that deckd does not follow by itself.
type sighting struct {
	app.Agent
	checked time.Time
	runs    bool
	// told means that the board has the Agent.
	told bool
}

func sessionID(paneKey string) string { return Name + "-" + deck.Digest(paneKey)[:10] }

func (r *roster) pane(key string) deck.Pane {
	return deck.Pane{Host: deck.Orca, Socket: string(r.orca), ID: key}
}

func (r *roster) reconcile(ctx context.Context, worktrees []app.Worktree) []deck.Report {
	var rows []row
	for i := range worktrees {
		for _, listed := range worktrees[i].Agents {
			rows = append(rows, row{listed, &worktrees[i]})
		}
	}
	live := r.placements.Live()
	known, reports := r.match(rows, live)
	seen := map[string]sighting{}
	for _, row := range rows {
		if known[row.PaneKey] {
			continue
		}
		// An agent waits one round, in which its own driver may report it.
		last, again := r.seen[row.PaneKey]
		_, listed := live[sessionID(row.PaneKey)]
		now := last
		if !again {
			now.runs = listed
		}
		if (again || listed) && (row.Agent != last.Agent || time.Since(last.checked) > recheckAfter) {
			now.checked, now.runs = time.Now(), r.runs(ctx, row.PaneKey, now.runs)
		}
		if now.Agent, now.told = row.Agent, now.runs; now.runs && (!last.told || row.Agent != last.Agent) {
			reports = append(reports, r.report(row, last, listed))
		}
		seen[row.PaneKey] = now
	}
	r.seen = seen
	for id, placement := range live {
		key := placement.Seat.Pane.ID
		if placement.Agent != Name || seen[key].runs {
			continue
		}
		events := []deck.Event{{Kind: deck.KindEnd, Source: deck.FromLink, Text: "Orca no longer shows it"}}
		if known[key] {
			events = append(events, deck.Event{Kind: deck.KindForget, Source: deck.FromDeckd})
		}
		reports = append(reports, watch.Report(Name, id, events...))
	}
	return reports
}

// runs keeps to what was known if Orca does not say.
func (r *roster) runs(ctx context.Context, key string, known bool) (runs bool) {
	terminal, err := r.orca.Terminal(ctx, key)
	if err == nil {
		runs, err = terminal.RunsAgent(ctx)
	}
	return runs || known && err != nil && !errors.Is(err, app.ErrNoPane)
}

func (r *roster) report(now row, last sighting, listed bool) deck.Report {
	var events []deck.Event
	if !listed {
		events = append(events, deck.Event{Kind: deck.KindStart, Text: "found in Orca"})
	}
	// A short turn can begin and end between two polls.
	anew := now.State != last.State || now.StateStartedAt != last.StateStartedAt
	resting := now.State == "done"
	if last.told && now.Prompt != "" && (now.Prompt != last.Prompt || last.State == "done" && anew) {
		events = append(events, deck.Event{Kind: deck.KindPrompt, Text: deck.ClipMiddle(now.Prompt, deck.TextLimit)})
	}
	state := deck.Event{Kind: deck.KindStatus, Status: deck.Working}
	switch reply := deck.ClipMiddle(now.LastAssistantMessage, deck.TextLimit); {
	case now.State == "blocked" || now.State == "waiting":
		state.Status, state.Text = deck.Waiting, cmp.Or(deck.Line(now.ToolName+" "+now.ToolInput, deck.SummaryLimit), "a dialog in Orca")
	case resting && last.told && anew && now.Interrupted:
		state = deck.Event{Kind: deck.KindInterrupt}
	case resting && last.told && anew:
		state = deck.Event{Kind: deck.KindReply, Text: reply}
	case resting:
		state.Status, state.Facts.Reply = deck.Idle, reply
	}
	events = append(events, state)
	for i := range events {
		event := &events[i]
		event.Source, event.Seat.Pane = deck.FromLink, r.pane(now.PaneKey)
		event.Facts.Cwd, event.Facts.Branch = now.worktree.Path, strings.TrimPrefix(now.worktree.Branch, "refs/heads/")
		event.Facts.AutoTitle = cmp.Or(now.AgentType, "agent") + ": " + cmp.Or(now.DisplayName, now.worktree.DisplayName, deck.FolderName(now.worktree.Path))
		if now.local() {
			event.Seat.Dir = watch.LocalPath(now.worktree.Path)
		}
	}
	return watch.Report(Name, sessionID(now.PaneKey), events...)
}
