package journal

import (
	"container/list"
	"time"

	"deckd/actors/session/fold"
)

// Writing a session's state with each of its events would double the cost of a commit. So a state that
// replay can rebuild is written a little later, a few to a batch, and a start after a crash replays the rest.
const (
	snapshotDelay     = 5 * time.Second
	snapshotsPerBatch = 4
)

// Snapshot is a session's state after a numbered event.
type Snapshot struct {
	State *fold.State
	// First is the first event since the session's last snapshot, and Through the last one that State holds.
	First, Through int64
}

type unwritten struct {
	Snapshot
	due time.Time
}

// snapshots holds the states that the store lacks, oldest change first.
type snapshots struct {
	order     *list.List
	bySession map[string]*list.Element
	urgent    []string
}

func newSnapshots() snapshots {
	return snapshots{order: list.New(), bySession: map[string]*list.Element{}}
}

func (s *snapshots) changed(snapshot Snapshot, urgent bool, now time.Time) {
	id := snapshot.State.ID
	if element := s.bySession[id]; element != nil {
		known := element.Value.(*unwritten)
		known.State, known.Through = snapshot.State, snapshot.Through
	} else {
		s.bySession[id] = s.order.PushBack(&unwritten{snapshot, now.Add(snapshotDelay)})
	}
	if urgent {
		s.urgent = append(s.urgent, id)
	}
}

// take removes the snapshots for the next batch, and says where a replay would have to begin after it.
func (s *snapshots) take(now time.Time, next int64) (taken []Snapshot, replayFrom int64) {
	remove := func(element *list.Element) {
		snapshot := s.order.Remove(element).(*unwritten).Snapshot
		delete(s.bySession, snapshot.State.ID)
		taken = append(taken, snapshot)
	}
	for _, id := range s.urgent {
		if element := s.bySession[id]; element != nil {
			remove(element)
		}
	}
	s.urgent = nil
	for range snapshotsPerBatch {
		if due, ok := s.nextDue(); ok && !due.After(now) {
			remove(s.order.Front())
		}
	}
	if oldest := s.order.Front(); oldest != nil {
		return taken, oldest.Value.(*unwritten).First
	}
	return taken, next
}

func (s *snapshots) nextDue() (time.Time, bool) {
	if oldest := s.order.Front(); oldest != nil {
		return oldest.Value.(*unwritten).due, true
	}
	return time.Time{}, false
}
