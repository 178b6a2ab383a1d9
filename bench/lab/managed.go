package lab

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/config/need"
)

// Managed is a real agent that deckd has started. Its Console types into deckd's tmux, as a person who has attached would.
type Managed struct {
	*Console
	// Session is as it was when the agent first took input.
	Session deck.SessionDetail
}

var drafts = map[string]func(screen string) string{"claude": claudeDraft, "codex": codexDraft, "opencode": opencodeDraft, "gemini": geminiDraft}

// Begin runs `deckctl new` for the agent with more arguments, and waits for nothing. deckd must be running.
func (a *Agent) Begin(args ...string) *Managed {
	a.lab.T.Helper()
	return a.Manage(JSON[deck.SessionDetail](a.lab, slices.Concat([]string{"new", "--json", "--agent", filepath.Base(a.Program)}, args)...))
}

// New is Begin, and waits until the agent takes input. For Codex, call Serve first, or it runs embedded.
func (a *Agent) New(args ...string) *Managed {
	a.lab.T.Helper()
	return a.Begin(args...).Ready()
}

// Manage reaches the present terminal of a session, as after a resume or restore.
func (a *Agent) Manage(session deck.SessionDetail) *Managed {
	l := a.lab
	t := &Terminal{PID: session.Pane.PID, lab: l, tmux: need.Program(l.T, "tmux"), socket: session.Pane.Socket, target: session.Pane.ID}
	l.T.Cleanup(func() {
		if !l.T.Failed() {
			return
		}
		if screen, err := l.Tmux("capture-pane", "-pJ", "-t", t.target); err == nil {
			l.T.Logf("the screen of %s:\n%s", session.ID, screen)
			return
		}
		time.Sleep(time.Second) // For deckd to take in the agent's last words.
		lost, err := Try(l, ops.ListTerminals, ops.TerminalFilter{Lost: true})
		l.T.Logf("%s has no window; the lost terminals are %+v (%v)", session.ID, lost, err)
	})
	return &Managed{&Console{t, a.Model, drafts[session.Agent]}, session}
}

// Ready waits until the agent takes input.
func (m *Managed) Ready() *Managed {
	m.lab.T.Helper()
	m.lab.Eventually(func() error {
		screen := m.Screen()
		// Codex shows the folder below its input box once it has a thread.
		return Unless(m.draft(screen) != "" && (m.Session.Agent != "codex" || strings.Contains(screen, " · ~/")), "the agent takes no input")
	})
	if !deck.IsStartup(m.Session.ID) {
		m.Session = m.lab.AwaitSession(m.Session.ID, "the agent's own word", func(s deck.SessionDetail) bool {
			return s.PID != 0 && s.State != deck.Starting && s.Pane.ID != "" // The last hook of an earlier run can take it out of its pane for a moment.
		})
	}
	return m
}
