package watch

import "time"

// Agenda says when each key is next to be looked at. It belongs to one goroutine, and has no timer running while empty.
type Agenda[K comparable] struct {
	due   map[K]time.Time
	next  time.Time
	timer *time.Timer
}

// NewAgenda returns an empty agenda.
func NewAgenda[K comparable]() *Agenda[K] {
	timer := time.NewTimer(time.Hour)
	timer.Stop()
	return &Agenda[K]{due: map[K]time.Time{}, timer: timer}
}

// Add makes a key due after a delay, unless it is due sooner.
func (a *Agenda[K]) Add(key K, delay time.Duration) {
	at := time.Now().Add(delay)
	if known, ok := a.due[key]; !ok || at.Before(known) {
		a.due[key] = at
		a.arm(at)
	}
}

// Drop takes a key off the agenda.
func (a *Agenda[K]) Drop(key K) { delete(a.due, key) }

// Has reports whether a key is waiting for its turn.
func (a *Agenda[K]) Has(key K) bool {
	_, ok := a.due[key]
	return ok
}

func (a *Agenda[K]) arm(at time.Time) {
	if a.next.IsZero() || at.Before(a.next) {
		a.next = at
		a.timer.Reset(time.Until(at))
	}
}

// Ready signals that Take has something.
func (a *Agenda[K]) Ready() <-chan time.Time { return a.timer.C }

// Take removes and returns the keys that are due. Those that are nearly due come along, so that many keys make few wake-ups.
func (a *Agenda[K]) Take() (keys []K) {
	const nearly = 20 * time.Millisecond
	a.next = time.Time{}
	horizon := time.Now().Add(nearly)
	for key, at := range a.due {
		if at.After(horizon) {
			a.arm(at)
			continue
		}
		keys = append(keys, key)
		delete(a.due, key)
	}
	return keys
}
