package fold

import (
	"cmp"
	"time"

	"deckd/actors/deck"
)

// facts says whether a facts event holds any news; learn then takes it in.
func (s *step) facts() Effect {
	trial := *s
	if trial.learn(); trial.event.Facts == (deck.Facts{}) && trial.event.Seat == (deck.Seat{}) && trial.event.Offer == "" {
		return Ignored
	}
	return Noted
}

// learn takes in the event's facts and seat, and leaves on the event only what was news.
func (s *step) learn() {
	defer s.noteMove(s.began())
	e := &s.event
	// A late hook, or one from a subagent with its own folder and model, only fills blanks.
	fillOnly := e.Subagent != nil || e.Source.Direct() && e.At.Before(s.Clocks.Hook)
	told, known := &e.Facts, &s.Facts
	settings := [...]struct {
		told    *string
		changed *time.Time
	}{{&told.Model, &s.Clocks.Model}, {&told.Effort, &s.Clocks.Effort}, {&told.Mode, &s.Clocks.Mode}}
	// A transcript names the settings that a turn ran with, and may be read after they have changed.
	for _, setting := range settings {
		if e.Source == deck.FromTranscript && e.At.Before(*setting.changed) {
			*setting.told = ""
		}
	}
	for _, field := range [][2]*string{
		{&told.Project, &known.Project}, {&told.Branch, &known.Branch}, {&told.Title, &known.Title},
		{&told.AutoTitle, &known.AutoTitle}, {&told.Model, &known.Model}, {&told.Effort, &known.Effort},
		{&told.Mode, &known.Mode}, {&told.Version, &known.Version},
	} {
		if *field[0] != *field[1] {
			*field[0] = deck.Line(*field[0], deck.NameLimit)
		}
		merge(field[0], field[1], fillOnly)
	}
	for _, setting := range settings {
		if *setting.told != "" && e.Source != deck.FromTranscript {
			advance(setting.changed, e.At)
		}
	}
	told.Cwd = deck.Clip(told.Cwd, deck.PathLimit)
	merge(&told.Cwd, &known.Cwd, fillOnly)
	merge(&told.ContextUsed, &known.ContextUsed, fillOnly)
	merge(&told.ContextWindow, &known.ContextWindow, fillOnly)
	merge(&told.Spend, &known.Spend, false)
	merge(&told.AgentCost, &known.AgentCost, fillOnly)
	if merge(&told.Reply, &known.Reply, true); told.Reply != "" {
		s.setReply(told.Reply)
	}
	if s.Folder == "" {
		s.Folder = deck.Line(deck.FolderName(known.Cwd), deck.NameLimit)
	}

	switch e.Source {
	case deck.FromHook:
		merge(&e.Offer, &s.Offers.Hook, false)
	case deck.FromLink:
		merge(&e.Offer, &s.Offers.Link, false)
	case deck.FromTerminal:
		merge(&e.Offer, &s.Offers.Terminal, false)
	default:
		merge(&e.Offer, &s.Offers.Files, false)
	}
	if s.aside {
		return
	}
	switch {
	case e.Seat.Pane.Host != deck.NoPane:
		merge(&e.Seat.Pane, &s.Seat.Pane, false)
	case s.Seat.Pane.Host == "":
		e.Seat.Pane = deck.Pane{}
	default:
		s.Seat.Pane = deck.Pane{}
	}
	merge(&e.Seat.SeatedAt, &s.Seat.SeatedAt, false)
	merge(&e.Seat.Dir, &s.Seat.Dir, fillOnly)
	merge(&e.Seat.Transcript, &s.Seat.Transcript, fillOnly)
	switch {
	case e.Seat.PID != 0 && e.Seat.PID != s.Seat.PID && (s.Seat.PID == 0 || e.At.After(s.Seat.AliveAt)):
		s.Seat.PID, s.Seat.AliveAt, s.Seat.Respawns = e.Seat.PID, e.Seat.AliveAt, e.Seat.Respawns
	case e.Kind != deck.KindStart && e.Kind != deck.KindEnd:
		e.Seat.PID, e.Seat.AliveAt, e.Seat.Respawns = 0, time.Time{}, false
	case e.Seat.PID == s.Seat.PID && e.Seat.Respawns:
		s.Seat.Respawns = true
	}
}

func merge[T comparable](told, known *T, fillOnly bool) {
	var blank T
	if *told == blank || *told == *known || fillOnly && *known != blank {
		*told = blank
		return
	}
	*known = *told
}

// began is the first folder that the session was seen in.
func (s *State) began() string { return cmp.Or(s.FirstDir, s.Seat.Dir, s.Facts.Cwd) }

func (s *State) noteMove(from string) {
	if from != s.began() {
		s.FirstDir = from
	}
}
