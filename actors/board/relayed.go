package board

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// Origin names a relayed session or request by its machine's id and the id that it has there.
type Origin struct{ Machine, ID string }

// relayed holds other machines' sessions apart, so that nothing which acts on this machine can take one for its own.
type relayed struct {
	sessions  map[string]*guest // by the id that is shown
	byMachine map[string]map[string]*guest
	requests  map[string]*guest
}

type guest struct {
	Origin
	shown *deck.SessionDetail // never changed in place
}

// Alias is the id under which a session is shown if another machine has one with its own.
func Alias(origin Origin) string { return origin.ID + ":" + origin.Machine }

// Relay shows a machine's session, or takes one that has ended off the board. closed has the outcomes of its requests.
func (b *Board) Relay(machine string, session deck.Session, open, closed []deck.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := b.log.last
	if b.relay(Origin{machine, session.ID}, session, open, closed); b.log.last != last {
		b.wakeFollowers()
	}
}

func (b *Board) relay(origin Origin, session deck.Session, open, closed []deck.Request) {
	r := &b.relayed
	g := r.byMachine[origin.Machine][origin.ID]
	switch {
	case g != nil:
		session.ID = g.shown.ID
	case session.State == deck.Ended:
		return
	default:
		if g, session.ID = (&guest{Origin: origin}), origin.ID; b.taken(session.ID) {
			session.ID = Alias(origin)
		}
		if b.taken(session.ID) {
			return
		}
	}
	now := &deck.SessionDetail{Session: session, Reply: session.LastReply, OpenRequests: []deck.Request{}, Messages: []deck.Message{}, Evidence: []deck.Evidence{}}
	for _, request := range open {
		_, own := b.requests[request.ID]
		if holder := r.requests[request.ID]; !own && (holder == nil || holder == g) && session.State != deck.Ended {
			request.Session = session.ID
			now.OpenRequests = append(now.OpenRequests, request)
		}
	}
	if g.shown != nil {
		b.closeRelayed(g.shown.OpenRequests, now.OpenRequests, closed)
	}
	if patch := sessionPatch(b.log.last+1, g.shown, now); patch != nil {
		b.log.add(patch)
	}
	if g.shown = now; session.State == deck.Ended {
		delete(r.sessions, session.ID)
		delete(r.byMachine[origin.Machine], origin.ID)
		return
	}
	r.add(g)
	b.log.keep(keptForEachRelayed * len(r.sessions))
	for _, request := range now.OpenRequests {
		if r.requests[request.ID] == nil {
			r.requests[request.ID] = g
			b.log.add(requestPatch(b.log.last+1, request))
		}
	}
}

func (b *Board) taken(id string) bool { return b.sessions[id] != nil || b.relayed.sessions[id] != nil }

func (r *relayed) add(g *guest) {
	if r.sessions == nil {
		*r = relayed{map[string]*guest{}, map[string]map[string]*guest{}, map[string]*guest{}}
	}
	if r.byMachine[g.Machine] == nil {
		r.byMachine[g.Machine] = map[string]*guest{}
	}
	r.sessions[g.shown.ID], r.byMachine[g.Machine][g.ID] = g, g
}

func (b *Board) closeRelayed(before, open, outcomes []deck.Request) {
	for _, request := range before {
		same := func(other deck.Request) bool { return other.ID == request.ID }
		if slices.ContainsFunc(open, same) {
			continue
		}
		if request.Status = deck.Withdrawn; slices.ContainsFunc(outcomes, same) {
			outcome := outcomes[slices.IndexFunc(outcomes, same)]
			request.Status, request.By = outcome.Status, outcome.By
		}
		delete(b.relayed.requests, request.ID)
		b.log.add(closedPatch(b.log.last+1, request))
	}
}

// yield moves a relayed session to its alias, since this machine now has one with its id. The caller calls what it returns afterwards.
func (b *Board) yield(id string) (again func()) {
	g := b.relayed.sessions[id]
	if g == nil {
		return func() {}
	}
	shown, ended := g.shown, g.shown.Session
	ended.State = deck.Ended
	b.relay(g.Origin, ended, nil, nil)
	return func() { b.relay(g.Origin, shown.Session, shown.OpenRequests, nil) }
}

// ChangeRelayed edits each of a machine's sessions. id is the one that it has there.
func (b *Board) ChangeRelayed(machine string, edit func(id string, session *deck.Session)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, g := range slices.Collect(maps.Values(b.relayed.byMachine[machine])) {
		session := g.shown.Session
		edit(g.ID, &session)
		b.relay(g.Origin, session, g.shown.OpenRequests, nil)
	}
	b.wakeFollowers()
}

// CountRelayed returns how many live sessions a machine has.
func (b *Board) CountRelayed(machine string) int {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return len(b.relayed.byMachine[machine])
}

// Relayed returns a relayed session by the id that is shown.
func (b *Board) Relayed(id string) (deck.SessionDetail, Origin, bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if g := b.relayed.sessions[id]; g != nil {
		return *g.shown, g.Origin, true
	}
	return deck.SessionDetail{}, Origin{}, false
}

// MatchRelayed is Match for relayed sessions, and gives the ids that are shown.
func (b *Board) MatchRelayed(name string) (ids []string) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for id, g := range b.relayed.sessions {
		if strings.HasPrefix(id, name) || g.shown.Title == name {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// RelayedRequest returns the machine that owns an open request, or "".
func (b *Board) RelayedRequest(id string) (machine string) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if g := b.relayed.requests[id]; g != nil {
		return g.Machine
	}
	return ""
}

// Fleet is Sessions with those of every machine.
func (b *Board) Fleet() []deck.Session {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return inOrder(b.fleet())
}

func (b *Board) fleet() []*deck.SessionDetail {
	all := slices.AppendSeq(make([]*deck.SessionDetail, 0, len(b.sessions)+len(b.relayed.sessions)), maps.Values(b.sessions))
	for _, g := range b.relayed.sessions {
		all = append(all, g.shown)
	}
	return all
}

// FleetRequests is Requests with those of every machine.
func (b *Board) FleetRequests() []deck.Request {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.fleetRequests()
}

func (b *Board) fleetRequests() []deck.Request {
	requests := b.listRequests()
	for id, g := range b.relayed.requests {
		i := slices.IndexFunc(g.shown.OpenRequests, func(request deck.Request) bool { return request.ID == id })
		requests = append(requests, g.shown.OpenRequests[i])
	}
	slices.SortFunc(requests, func(x, y deck.Request) int {
		return cmp.Or(x.OpenedAt.Compare(y.OpenedAt), strings.Compare(x.ID, y.ID))
	})
	return requests
}
