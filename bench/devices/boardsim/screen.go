package boardsim

import (
	"fmt"
	"image"
	"strings"
	"time"

	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

// The statuses that a test looks for.
const (
	Running = 2
	Waiting = 3
	Idle    = 4
)

// Screen is what a board holds.
type Screen struct {
	Welcome Message // nil until it is welcomed
	Synced  bool    // it has a whole snapshot
	Total   int
	Agents  []Agent
	Limits  []Message
	Updates int
	// Faults are the frames that it had to drop.
	Faults []string

	heard time.Time
}

// Scope is 1 to view and 2 to act, or 0 unless the board is approved.
func (s Screen) Scope() int { return s.Welcome.Int(5) * s.Welcome.Int(6) }

// Agent is one tile.
type Agent struct {
	ID, Title    string
	Slot, Status int
	Prompt       Prompt // zero if it has none
}

// Prompt is a request.
type Prompt struct {
	ID, Title, Detail, Context string
	Keys, Labels               []string
}

func agentOf(m Message) Agent {
	waiting := m.Inner(16)
	prompt := Prompt{ID: waiting.Text(1), Title: waiting.Text(3), Detail: waiting.Text(4), Context: waiting.Text(5)}
	for _, option := range waiting.List(6) {
		prompt.Keys, prompt.Labels = append(prompt.Keys, option.Text(1)), append(prompt.Labels, option.Text(2))
	}
	return Agent{m.Text(1), m.Text(3), m.Int(2), m.Int(6), prompt}
}

// Picture draws the screen as a terminal would.
func (s Screen) Picture() image.Image {
	c, font, y := paint.New(360, 240, paint.Black), paint.Plain(1), 4
	write := func(mood scene.Mood, format string, args ...any) {
		lines, _ := font.Wrap(strings.ReplaceAll(fmt.Sprintf(format, args...), "…", "..."), image.Pt(352, 120))
		for _, line := range lines {
			c.Line(image.Pt(4, y), font, paint.Of(mood), line)
			y += 14
		}
	}
	write(scene.Finished, "%s: %s", s.Welcome.Text(4), [...]string{"offline", "view", "act", "admin"}[s.Scope()])
	for _, a := range s.Agents {
		mood := map[int]scene.Mood{Running: scene.Busy, Waiting: scene.Needy}[a.Status]
		write(mood, "%d %s: %s", a.Slot, a.Title, mood.Word())
		if p := a.Prompt; p.ID != "" {
			write(mood, "%s: %s\n%s", p.Title, p.Detail, strings.TrimSpace(fmt.Sprint(p.Labels, " ", p.Context)))
		}
	}
	return c.RGBA
}
