package claude

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"deckd/actors/deck"
)

// Claude Code guards its inbox against sessions that message each other in a loop: it drops a message
// that repeats the last one within 30 s, and any past a burst of about 30 and then one in 2 s.
// These stay inside those limits, so that a message waits instead of being lost.
const (
	repeatAfter = 32 * time.Second
	burst       = 20
	refillEvery = 2500 * time.Millisecond
)

// pace remembers what each process has been sent lately.
type pace struct {
	mu    sync.Mutex
	byPID map[int]*allowance
}

type allowance struct {
	limiter *rate.Limiter
	last    string
	lastAt  time.Time
}

// admit counts a message that is about to be sent, or says why it must wait.
func (p *pace) admit(pid int, text string, now time.Time) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.byPID, func(_ int, a *allowance) bool { return now.Sub(a.lastAt) > burst*refillEvery })
	if p.byPID == nil {
		p.byPID = map[int]*allowance{}
	}
	if p.byPID[pid] == nil {
		p.byPID[pid] = &allowance{limiter: rate.NewLimiter(rate.Every(refillEvery), burst)}
	}
	a := p.byPID[pid]
	switch {
	case text == a.last && now.Sub(a.lastAt) < repeatAfter:
		return deck.Errorf(deck.Unavailable, "Claude Code takes the same message only once in 30 s, so it goes after that")
	case !a.limiter.AllowN(now, 1):
		return deck.Errorf(deck.Unavailable, "Claude Code limits how fast messages may come, so it goes in a moment")
	}
	a.last, a.lastAt = text, now
	return nil
}
