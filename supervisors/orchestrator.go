package supervisors

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/orchestrator"
	"deckd/actors/session"
	"deckd/drivers/agent/child"
)

// wireOrchestrator comes after the tasks, whose duties it extends by its own.
func (d *daemon) wireOrchestrator(ctx context.Context, sessions *session.Sessions) error {
	var unfit error
	if deckctl := d.executable.sibling("deckctl"); deckctl != "" {
		// The socket is all that it needs of a home, and some agents give their MCP servers next to no environment.
		d.chats.Tools = deck.ToolServer{Command: []string{deckctl, "mcp"}, Env: []string{"DECKD_HOME=" + d.settings.Paths.State}}
	} else {
		unfit = deck.Errorf(deck.Conflict, "the orchestrator works through deckctl, which is neither beside deckd nor on its PATH")
	}
	main, err := orchestrator.Open(ctx, orchestrator.Options{
		Store: d.store, Tasks: d.tasks, Chats: d.chats, Sessions: sessions, Log: d.log, Dir: d.settings.Paths.Orchestrator(), Unfit: unfit,
	})
	if err != nil {
		return err
	}
	d.api.Orchestrator, d.api.Duties.Of, d.api.Duties.InChat, d.chats.Duty, d.tasks.Orchestrated = main, main.Duty, child.Among, main.Duty, main.Attends
	usual := d.chats.Instructions
	d.chats.Instructions = func(ctx context.Context, record chat.Record) (text string) {
		if usual != nil {
			text = usual(ctx, record)
		}
		if record.Session == "" && record.Dir == main.Dir || main.Duty(record.Session).Role == deck.AsMain {
			text = strings.TrimSpace(orchestrator.Instructions + "\n\n" + text)
		}
		return text
	}
	sessions.Listen(main.Stir)
	d.tasks.Observe(main.Observe)
	d.tree.layer("orchestrator").add("triage", d.caughtUp, main.Serve)
	return nil
}

// sibling finds another of deckd's programs, by the path that outlasts an upgrade if it can.
func (e executable) sibling(name string) string {
	for _, candidate := range []string{filepath.Join(filepath.Dir(e.named), name), filepath.Join(filepath.Dir(e.path), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}
