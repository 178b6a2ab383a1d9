// Package agent is the contract between deckd and the package of one coding agent.
// deckctl links those packages too, so they import no actor runtime, server or database.
package agent

import (
	"context"
	"log/slog"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/config/paths"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/launch"
	"deckd/drivers/watch"
)

// Kind is one coding agent.
type Kind struct {
	Name string
	// Open makes the daemon's side. It starts nothing.
	Open func(Host) Driver
	// Syntax describes its arguments.
	Syntax launch.Syntax
	// Setup makes deckctl's side, if there is anything to set up.
	Setup func(connect.Home) connect.Agent
	// Gaps says where the agent, as it is set up now, escapes a deny. It runs no program.
	Gaps func(connect.Home) []deck.Gap
}

// Driver is an agent's side of the daemon. Any part may be missing.
type Driver struct {
	Hooks    deck.Translator
	Control  deck.Control
	Archive  deck.Archive
	Launcher deck.Launcher
	Screen   deck.ScreenReader
	Chatter  deck.Chatter
	// Services are supervised by name, each with its own backoff, once the spool is drained.
	Services map[string]func(context.Context) error
	// IsProcess recognises the agent's process by sight.
	IsProcess func(pid int) bool
}

// Host is what the daemon gives a driver.
type Host struct {
	Sessions Sessions
	Problems *health.Problems
	Log      *slog.Logger
	Paths    paths.Paths
	Limits   Limits
	// Yield ends the process of a chat whose conversation has been opened elsewhere, and waits for that.
	Yield func(session string)
	// Panes reaches deckd's own terminals.
	Panes deck.Panes
	// Placements makes a feed of all live sessions for one service. Only Open may call it.
	Placements func() *watch.Placements
	// Allowing reports whether there is a rule that allows. It may be nil.
	Allowing func() bool
}

// AnswerLag is how long an agent may go on saying that it waits after its request was settled. After that it waits for something else.
const AnswerLag = 1500 * time.Millisecond

// PromptLead is how long an agent may say that it asks for permission before that shows, where usual is enough without rules.
// Its request shows at once, unless a rule answers it; and then the session must not have flashed as waiting.
func (h Host) PromptLead(usual time.Duration) time.Duration {
	if h.Allowing != nil && h.Allowing() {
		return 1500 * time.Millisecond
	}
	return usual
}

// Limits takes what an agent says of its plan. It never blocks, and readings may come in any order or twice.
type Limits interface{ Record(deck.LimitReading) }

// Sessions takes what a driver learns.
type Sessions interface {
	watch.Reporter
	// Ask commits a report that holds a request, whose ID comes from deck.StableID. Asking again, on a new
	// link or after a restart of deckd, picks the same request up, or opens it anew if it had been withdrawn.
	// The context is that of the driver's service.
	Ask(ctx context.Context, report deck.Report) (deck.Asked, error)
	// Consult commits a report on whose directive the agent waits, as it does on a hook's.
	Consult(ctx context.Context, report deck.Report) (deck.Directive, error)
	// Live returns a session that is on the board.
	Live(id string) (deck.SessionDetail, bool)
}
