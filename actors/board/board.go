// Package board holds the live sessions as last committed, and turns their changes into the stream.
package board

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
)

// Board answers every live query from memory. It is safe for concurrent use.
type Board struct {
	watchers atomic.Int64

	mu       sync.RWMutex
	sessions map[string]*deck.SessionDetail // never changed in place
	requests map[string]string              // the session of each open request
	hats     map[string]string              // by project
	editors  map[string][]editor            // by file
	tasks    map[string]taskNotice          // by task
	mirror   Mirror
	relayed  relayed

	relayedTasks map[string][]deck.Notice // by machine
	log          patchLog
	followers    map[*Follower]struct{}
}

// New returns an empty board.
func New() *Board {
	return &Board{
		sessions: map[string]*deck.SessionDetail{}, requests: map[string]string{}, hats: map[string]string{}, editors: map[string][]editor{}, followers: map[*Follower]struct{}{},
		tasks: map[string]taskNotice{},
		// Each run numbers from its start in microseconds, so that no seq of an earlier run falls in its range.
		log: newPatchLog(time.Now().UnixMicro()),
	}
}

// Update takes a session after a commit, with the requests that the commit changed.
func (b *Board) Update(session *deck.SessionDetail, changed []deck.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := b.log.last
	again := func() {}
	if session.State != deck.Ended {
		again = b.yield(session.ID)
	}

	for _, request := range changed {
		if _, shown := b.requests[request.ID]; shown && request.Status != deck.Open {
			delete(b.requests, request.ID)
			b.log.add(closedPatch(b.log.last+1, request))
		}
	}
	before := b.sessions[session.ID]
	session.Hat = b.hats[session.Project]
	keepCollisions(before, session)
	if before != nil || session.State != deck.Ended {
		if patch := sessionPatch(b.log.last+1, before, session); patch != nil {
			b.log.add(patch)
		}
	}
	for _, request := range session.OpenRequests {
		if _, shown := b.requests[request.ID]; !shown {
			b.requests[request.ID] = session.ID
			b.log.add(requestPatch(b.log.last+1, request))
		}
	}
	if b.sessions[session.ID] = session; session.State == deck.Ended {
		delete(b.sessions, session.ID)
	}
	if again(); b.mirror.Updated != nil {
		b.mirror.Updated(session, changed)
	}
	if b.collide(before, session); b.log.last != last {
		b.wakeFollowers()
	}
}

// Sessions lists this machine's live sessions in the order that every surface shows.
func (b *Board) Sessions() []deck.Session {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return inOrder(slices.AppendSeq(make([]*deck.SessionDetail, 0, len(b.sessions)), maps.Values(b.sessions)))
}

func inOrder(ordered []*deck.SessionDetail) []deck.Session {
	slices.SortFunc(ordered, func(x, y *deck.SessionDetail) int {
		return deck.CompareSessions(&x.Session, &y.Session)
	})
	sessions := make([]deck.Session, len(ordered))
	for i, session := range ordered {
		sessions[i] = session.Session
	}
	return sessions
}

// Session returns a live session by its id.
func (b *Board) Session(id string) (deck.SessionDetail, bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if session := b.sessions[id]; session != nil {
		return *session, true
	}
	return deck.SessionDetail{}, false
}

// Match lists the live sessions that have name as their title or as the start of their id.
func (b *Board) Match(name string) []deck.SessionDetail {
	b.mu.RLock()
	defer b.mu.RUnlock()
	var matches []deck.SessionDetail
	for _, session := range b.sessions {
		if strings.HasPrefix(session.ID, name) || session.Title == name {
			matches = append(matches, *session)
		}
	}
	return matches
}

// OfProcess returns the live session whose agent comes first among the processes, or "".
func (b *Board) OfProcess(pids []int) (id string) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, session := range b.sessions {
		if i := slices.IndexFunc(pids, func(pid int) bool { return pid == session.PID || pid == session.Pane.PID }); i >= 0 {
			id, pids = session.ID, pids[:i]
		}
	}
	return id
}

// Requests lists the open requests, oldest first.
func (b *Board) Requests() []deck.Request {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.listRequests()
}

func (b *Board) listRequests() []deck.Request {
	requests := make([]deck.Request, 0, len(b.requests))
	for id := range b.requests {
		request, _ := b.request(id)
		requests = append(requests, request)
	}
	slices.SortFunc(requests, func(x, y deck.Request) int {
		return cmp.Or(x.OpenedAt.Compare(y.OpenedAt), strings.Compare(x.ID, y.ID))
	})
	return requests
}

// Request returns an open request.
func (b *Board) Request(id string) (deck.Request, bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.request(id)
}

func (b *Board) request(id string) (deck.Request, bool) {
	if session := b.sessions[b.requests[id]]; session != nil {
		for _, request := range session.OpenRequests {
			if request.ID == id {
				return request, true
			}
		}
	}
	return deck.Request{}, false
}

// Inbox lists all that needs a person.
func (b *Board) Inbox() deck.Inbox {
	b.mu.RLock()
	defer b.mu.RUnlock()
	inbox := deck.Inbox{Requests: b.fleetRequests(), Notices: b.taskNotices()}
	for _, session := range b.fleet() {
		if notice, ok := session.Notice(); ok {
			inbox.Notices = append(inbox.Notices, notice)
		}
	}
	slices.SortFunc(inbox.Notices, func(x, y deck.Notice) int { return cmp.Or(x.At.Compare(y.At), strings.Compare(x.ID, y.ID)) })
	return inbox
}

// Count returns how many sessions are live and how many requests are open.
func (b *Board) Count() (sessions, requests int) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return len(b.sessions), len(b.requests)
}
