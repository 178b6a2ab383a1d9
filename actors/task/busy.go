package task

import (
	"time"

	"deckd/actors/deck"
)

const (
	// A command is at work if it uses a hundredth of a core over busyWindow, as for the watchdog.
	busyWindow = time.Minute
	busyShare  = 100
	// busyStalls is for how many stall times that excuses a turn, since an endless loop is busy too.
	busyStalls = 8
)

// busy reports whether a turn that has had no event for its patience is alive all the same:
// it streams a reply, or a tool's processes work. It may take busyWindow to tell.
func (s *step) busy(session deck.SessionDetail, patience time.Duration) bool {
	switch {
	case session.State != deck.Working || time.Since(session.UpdatedAt) >= busyStalls*patience:
		return false
	case time.Since(s.Chats.StreamedAt(session.ID)) < patience:
		return true
	case session.Tool == "" || session.PID == 0 || s.CommandTime == nil:
		return false
	}
	before := s.CommandTime(session.PID)
	for end := time.Now().Add(busyWindow); time.Now().Before(end); {
		if s.pause(end) != nil {
			return true
		}
		if now, _ := s.Sessions.Live(session.ID); !now.UpdatedAt.Equal(session.UpdatedAt) {
			return true
		}
	}
	return (s.CommandTime(session.PID) - before).Abs() > busyWindow/busyShare // It falls when one of them ends.
}
