package alert

import (
	"time"

	"deckd/actors/deck"
)

// listenerQueue bounds what a slow stream is owed. Later alerts are dropped, as a late chime is no use.
const listenerQueue = 4

// Listener is one stream: a sign of where the person is, and perhaps a place that chimes.
type Listener struct {
	alerts *Alerts
	device string
	local  bool
	heard  chan deck.Alert // nil unless it wants alerts
	usedAt time.Time       // zero while out of view; under alerts.mu
}

// Listen adds a stream of a device, which is on this machine if local. The caller closes it.
func (a *Alerts) Listen(device string, local, wantsAlerts bool) *Listener {
	l := &Listener{alerts: a, device: device, local: local}
	if wantsAlerts {
		l.heard = make(chan deck.Alert, listenerQueue)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listeners[l] = struct{}{}
	return l
}

// Heard brings the alerts.
func (l *Listener) Heard() <-chan deck.Alert { return l.heard }

// Report takes what the client says of the person.
func (l *Listener) Report(presence deck.Presence) {
	l.alerts.mu.Lock()
	defer l.alerts.mu.Unlock()
	if !presence.Watching {
		l.usedAt = time.Time{}
	} else if presence.Active {
		l.usedAt = wallClock()
	}
}

// Close removes the stream.
func (l *Listener) Close() {
	l.alerts.mu.Lock()
	defer l.alerts.mu.Unlock()
	delete(l.alerts.listeners, l)
}

// wallClock, unlike the monotonic one, goes on while the machine sleeps.
func wallClock() time.Time { return time.Now().Round(0) }

func (a *Alerts) chime(alert deck.Alert) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for l := range a.listeners {
		alert.Silent = a.record.Muted[l.device]
		select {
		case l.heard <- alert:
		default:
		}
	}
}
