//go:build linux

package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
)

// The promises that a run can find broken.
var (
	errLost    = errors.New("an acknowledged event is lost")
	errDoubled = errors.New("an event is doubled")
	errTwice   = errors.New("a request is not settled exactly once")
	errBlocked = errors.New("an agent is blocked or disturbed")
	errStuck   = errors.New("deckd has not recovered")
)

// mark tells an event from all others. The zero value is for one that is not looked for.
type mark struct {
	kind deck.Kind
	text string
}

func markOf(event deck.Event) mark {
	switch {
	case event.Kind == deck.KindRequest && event.Request != nil:
		return mark{event.Kind, event.Request.Summary}
	case event.Call != nil:
		return mark{event.Kind, event.Call.ID}
	}
	return mark{event.Kind, event.Text}
}

// sent is an event as its agent knows it.
type sent struct {
	session string
	mark
	// acknowledged means that the API has said 200, or that the hook has exited 0.
	acknowledged bool
	// noRoom means that the disk was full during its hook, so that not even the spool may have it.
	noRoom    bool
	printed   string
	hookBegan time.Time
	hookTook  time.Duration
}

// win is an answer that was told that it has settled a request.
type win struct {
	name string
	deck.Answer
}

// ledger is what the load was told, to hold against what deckd has stored.
type ledger struct {
	// witness is a session that lasts the whole run, and so gets every gap.
	witness string
	// disk rises when the disk fills and when it has room again, so it is odd while it is full.
	disk                              atomic.Int64
	answering, tasksDone, tasksHalted atomic.Int64

	mu       sync.Mutex
	events   []sent
	wins     map[string][]win // by the request's command
	ended    []string         // sessions whose process is gone
	lastHook time.Time        // when the latest hook began that has ended and was not held
	broken   []error
}

func (l *ledger) watch(r *rig) error {
	l.witness, l.wins = "witness", map[string][]win{}
	_, err := r.probe("Watch")
	return err
}

// probe has deckd commit a prompt of the witness.
func (r *rig) probe(words string) (mark, error) {
	m, now := mark{deck.KindPrompt, words + " " + rand.Text()}, time.Now()
	err := r.post(deck.NewID(now), now, fmt.Appendf(nil, `{"session":%q,"event":"prompt","text":%q,"title":%[2]q}`, r.ledger.witness, m.text))
	r.ledger.note(sent{session: r.ledger.witness, mark: m, acknowledged: err == nil})
	return m, err
}

func (l *ledger) note(event sent) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if event.mark != (mark{}) || event.noRoom {
		l.events = append(l.events, event)
	}
	if event.hookBegan.After(l.lastHook) && event.acknowledged {
		l.lastHook = event.hookBegan
	}
}

func (l *ledger) won(request deck.Request, name string, answer deck.Answer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wins[request.Summary] = append(l.wins[request.Summary], win{name, answer})
}

func (l *ledger) over(session string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = append(l.ended, session)
}

func (l *ledger) blame(promise error, format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.broken = append(l.broken, fmt.Errorf("%w: %s", promise, fmt.Sprintf(format, args...)))
}

// verdict returns the first few breaches since it was last called.
func (l *ledger) verdict() error {
	const shown = 12
	l.mu.Lock()
	defer l.mu.Unlock()
	broken := l.broken
	if l.broken = nil; len(broken) > shown {
		broken = append(broken[:shown], fmt.Errorf("and %d more", len(broken)-shown))
	}
	return errors.Join(broken...)
}
