package alert

import (
	"time"

	"deckd/actors/deck"
)

// Desk is what the system says of its screen and keyboard.
type Desk struct {
	Locked bool
	// Idle is how long they have been left alone, if Measured.
	Idle     time.Duration
	Measured bool
}

// signs are all that is known of the person at one moment.
type signs struct {
	Desk
	// When a page or top that is still in view was last used, on this machine and on another.
	localUse, remoteUse time.Time
	prompted            time.Time
}

type place int

const (
	unknown place = iota
	atDesk
	elsewhereInPage
	away
)

// locate says where the person is, and why. The desktop's word outranks a prompt, which a script or a phone can send.
func (s signs) locate(now time.Time, awayAfter time.Duration) (place, string) {
	recent := func(at time.Time) bool { return now.Sub(at) < awayAfter }
	switch {
	case s.Measured && !s.Locked && s.Idle < awayAfter:
		return atDesk, "at the keyboard: the desktop is in use"
	case recent(s.remoteUse):
		return elsewhereInPage, "in the page on another device"
	case s.Locked:
		return away, "away: the screen is locked"
	case recent(s.localUse) && s.Measured:
		return elsewhereInPage, "in the page or top, but not at this keyboard"
	case recent(s.localUse):
		return atDesk, "at the keyboard: the page or top is in use"
	case s.Measured:
		return away, "away: the desktop is idle"
	case recent(s.prompted):
		return atDesk, "at the keyboard: an agent was just prompted or answered"
	}
	return unknown, "not to be found, so alerts go everywhere"
}

// inPage reports whether a page or top is in use.
func (s signs) inPage(now time.Time, awayAfter time.Duration) bool {
	return now.Sub(later(s.localUse, s.remoteUse)) < awayAfter
}

// noticed reports whether a follow-up is needless: the person was told, and has been active since. A request goes on all the same.
func (s signs) noticed(n *need, now time.Time) bool {
	active := later(s.localUse, s.remoteUse)
	if s.Measured {
		active = later(active, now.Add(-s.Idle))
	} else if !s.Locked {
		active = later(active, s.prompted)
	}
	return n.kind != deck.AlertNeedsYou && n.noticeable && active.After(n.toldAt)
}
