package codex

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/drivers/process"
	"deckd/drivers/safefile"
)

// A process makes its folder just before it opens the lock in there.
const firstLook, lastLook = time.Millisecond, 256 * time.Millisecond

// makeWay ends the resting chats that a new process of Codex may be about to resume, since a thread has one writer.
// Letting go after each turn would need no such sign, but would restart the thread's MCP servers and end its commands and grants.
func (c *chatter) makeWay(ctx context.Context, run string) {
	var resting []*chat
	for id, p := range c.running.Range {
		if c.rests(id.(string)) {
			resting = append(resting, p.(*chat))
		}
	}
	pid := 0
	for pause := firstLook; resting != nil && pause <= lastLook && safefile.Exists(run); pause *= 2 {
		if pid = holder(ctx, filepath.Join(run, ".lock")); pid != 0 {
			break
		}
		time.Sleep(pause)
	}
	if command := process.Command(pid); pid != 0 && len(command) > 0 {
		for _, p := range resting {
			if mayResume(command[1:], process.Dir(pid), p.id, p.order.Dir) && c.rests(p.id) {
				go c.Yield(p.id)
			}
		}
	}
}

func (c *chatter) rests(id string) bool {
	live, _ := c.Sessions.Live(id)
	return (live.State == deck.Idle || live.State == deck.Errored) && live.Queued == 0
}

// mayResume reports whether arguments name a thread, or open a picker that offers it.
func mayResume(args []string, from, thread, dir string) bool {
	line := grammar.Parse(args)
	if first, rest := line.Shift(); first == "exec" || first == "e" {
		line = rest
	}
	first, rest := line.Shift()
	if named, _ := rest.Shift(); first != "resume" || uuid.Validate(named) == nil {
		return first == "resume" && named == thread
	}
	resolved, _ := filepath.EvalSymlinks(dir) // A process's folder has no links in it.
	return line.Has("--all", "-C", "--cd") || slices.Contains([]string{dir, resolved}, from)
}

// afterChat is when a thread was loaded elsewhere, but no earlier than the end of its chat's process, or the chat would not give way.
func afterChat(live deck.SessionDetail, loaded time.Time) time.Time {
	if live.Origin == deck.InChat && !loaded.After(live.UpdatedAt) {
		return live.UpdatedAt.Add(time.Millisecond)
	}
	return loaded
}
