package deck

import "time"

// Finding is what the watchdog has to say of a session.
type Finding string

// The findings.
const (
	NoFinding Finding = ""
	Stalled   Finding = "stalled"   // it works, but has long been silent
	Looping   Finding = "looping"   // the same call fails again and again
	Restarted Finding = "restarted" // it hung, and waits for a prompt now
)

// Values lists every finding.
func (Finding) Values() []Finding { return []Finding{NoFinding, Stalled, Looping, Restarted} }

// WatchPolicy says when the watchdog acts. A time of zero means never.
type WatchPolicy struct {
	StallAfter time.Duration
	// RestartAfter doubles with each restart of a terminal, of which there are at most MaxRestarts.
	RestartAfter time.Duration
	MaxRestarts  int
}

// OfAgent reports whether a source passes on what the agent itself does.
func (s Source) OfAgent() bool { return s.Direct() || s == FromStatus || s == FromTranscript }
