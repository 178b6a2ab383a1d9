package hub

import (
	"errors"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// Peers are the other replicas of this hub.
type Peers interface {
	// Tell never blocks.
	Tell(News)
	Dial(replica, worker string) (Line, error)
}

// News is what a replica has learned of a machine that is linked to it, or of the leader's own.
type News struct {
	Machine string `json:"machine"`
	// Serial counts the machine's links, so that only the last one speaks for it.
	Serial int64 `json:"serial"`
	// State is set when the machine has come or gone.
	State *deck.Machine `json:"state,omitempty"`
	// Sessions are as the hub shows them, but for their ids. Live is as in a batch, and sorted.
	Sessions []wire.View `json:"sessions,omitempty"`
	Live     *[]string   `json:"live,omitempty"`
	// Alerts and Episodes mean that some of the machine's have been stored.
	Alerts   bool `json:"alerts,omitempty"`
	Episodes bool `json:"episodes,omitempty"`
	// AlertKinds, from the leader, are those for which it has a channel.
	AlertKinds *[]deck.AlertKind `json:"alert_kinds,omitempty"`
	Tasks      *wire.Tasks       `json:"tasks,omitempty"`
}

func (h *Hub) tell(news News) {
	if h.Peers != nil {
		h.Peers.Tell(news)
	}
}

// TellOwn passes on a change of the leader's own session.
func (h *Hub) TellOwn(session *deck.SessionDetail, changed []deck.Request) {
	h.tell(News{Machine: h.Own.ID, Sessions: []wire.View{{Session: session.Session, Open: session.OpenRequests, Closed: changed}}})
}

// apply shows news. The caller holds showing.
func (h *Hub) apply(news News) {
	defer h.applyFleet(news)
	h.applyTasks(news)
	h.recent.note(news)
	for _, view := range news.Sessions {
		h.Board.Relay(news.Machine, view.Session, view.Open, view.Closed)
	}
	if news.Live != nil {
		h.Board.ChangeRelayed(news.Machine, func(id string, session *deck.Session) {
			if _, live := slices.BinarySearch(*news.Live, id); !live {
				endSession(id, session)
			}
		})
	}
	if news.State == nil {
		return
	}
	if !h.Admitted(news.State.Device) && !news.State.Reachable {
		h.Board.ChangeRelayed(news.Machine, endSession)
	} else if !news.State.Reachable {
		h.Board.ChangeRelayed(news.Machine, func(_ string, session *deck.Session) { session.Unreachable, session.Can = true, []deck.Ability{} })
	}
	h.Board.Changed(deck.MachinesTopic, "")
}

// publish shows what a link has brought, here and on the other replicas, unless a later link has taken its place.
func (l *link) publish(news News) {
	news.Machine, news.Serial = l.worker.ID, l.serial
	l.showing.Lock()
	defer l.showing.Unlock()
	l.mu.Lock()
	m := l.machines[news.Machine]
	if m == nil {
		m = new(machine)
		l.machines[news.Machine] = m
	}
	current := m.serial <= l.serial
	if current && news.State != nil {
		if *m = (machine{Machine: *news.State, serial: l.serial}); m.Reachable {
			m.link = l
		}
	}
	l.mu.Unlock()
	if !current {
		l.end(errSuperseded)
		return
	}
	l.apply(news)
	l.tell(news)
}

var errSuperseded = errors.New("the worker has connected again")

// Hear takes another replica's news.
func (h *Hub) Hear(replica string, news News) {
	h.showing.Lock()
	defer h.showing.Unlock()
	h.hear(replica, news)
}

func (h *Hub) hear(replica string, news News) {
	h.mu.Lock()
	m := h.machines[news.Machine]
	own := news.Machine == h.Own.ID
	current := own && !h.Leads || !own && (m == nil && news.State != nil || m != nil && m.serial <= news.Serial)
	if current && !own && news.State != nil {
		if m != nil && m.link != nil {
			m.link.end(errSuperseded)
		}
		h.machines[news.Machine] = &machine{Machine: *news.State, serial: news.Serial, replica: replica}
	}
	h.mu.Unlock()
	if current {
		h.apply(news)
	}
}

// Forget takes the workers of a replica that is gone for out of reach.
func (h *Hub) Forget(replica string) {
	h.showing.Lock() // Or this could undo the news that the replica is back under another id.
	defer h.showing.Unlock()
	var lost []News
	h.mu.RLock()
	for _, m := range h.machines {
		if state := m.Machine; m.replica == replica && m.Reachable {
			state.Reachable, state.LastSeen = false, time.Now().UTC()
			lost = append(lost, News{Machine: m.ID, Serial: m.serial, State: &state})
		}
	}
	h.mu.RUnlock()
	for _, news := range lost {
		h.hear("", news)
	}
}

// Retell tells all that this replica speaks for, since another has joined.
func (h *Hub) Retell() {
	h.showing.Lock()
	defer h.showing.Unlock()
	var all []News
	h.mu.RLock()
	for _, m := range h.machines {
		if m.link != nil {
			all = append(all, News{Machine: m.ID, Serial: m.serial, State: new(m.Machine)})
		}
	}
	h.mu.RUnlock()
	if h.Leads {
		all = append(all, News{Machine: h.Own.ID, AlertKinds: h.alertKinds.Load()})
	}
	for _, news := range all {
		if news.State != nil {
			news.Tasks = h.tasksOf(news.State)
		}
		h.Board.Inspect(news.Machine, news.State == nil, func(sessions map[string]*deck.SessionDetail) {
			live := []string{}
			for id, session := range sessions {
				view := wire.View{Session: session.Session, Open: session.OpenRequests}
				view.ID, live = id, append(live, id)
				news.Sessions = append(news.Sessions, view)
			}
			slices.Sort(live)
			news.Live = &live
			h.tell(news)
		})
	}
}
