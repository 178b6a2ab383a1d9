package board

import (
	"sync/atomic"

	"deckd/actors/deck"
)

// keptPatches bounds how far a client can fall behind before it gets a snapshot instead. A hub keeps more for a large board,
// or a client would have fallen that far again by the time it had its snapshot.
const keptPatches, keptForEachRelayed = 4096, 3

// patchLog is a ring of the newest patches, encoded once for all followers.
type patchLog struct {
	first, last int64 // the seq before the ring's first patch, and the newest
	ring        [][]byte
}

func newPatchLog(first int64) patchLog {
	return patchLog{first: first, last: first, ring: make([][]byte, keptPatches)}
}

func (l *patchLog) add(patch []byte) {
	l.last++
	*l.at(l.last) = patch
}

func (l *patchLog) at(seq int64) *[]byte { return &l.ring[seq%int64(len(l.ring))] }

func (l *patchLog) oldest() int64 { return max(l.first, l.last-int64(len(l.ring))) }

// keep makes room for at least so many patches.
func (l *patchLog) keep(patches int) {
	if patches <= len(l.ring) {
		return
	}
	grown := patchLog{first: l.oldest(), last: l.oldest(), ring: make([][]byte, max(patches, 2*len(l.ring)))}
	for grown.last < l.last {
		grown.add(*l.at(grown.last + 1))
	}
	*l = grown
}

func (l *patchLog) resumes(since int64) bool {
	return since >= l.oldest() && since <= l.last
}

// Follower is one client's place in the stream. It holds no queue, so a slow client costs nothing.
type Follower struct {
	board    *Board
	seq      int64
	wake     chan struct{}
	watching atomic.Bool
}

// Follow starts a stream after the given seq. The caller closes it.
func (b *Board) Follow(since int64) *Follower {
	follower := &Follower{board: b, seq: since, wake: make(chan struct{}, 1)}
	follower.wake <- struct{}{}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.followers[follower] = struct{}{}
	return follower
}

// Watcher stands for people who look from elsewhere. It gets no patches.
func (b *Board) Watcher() *Follower { return &Follower{board: b} }

func (b *Board) wakeFollowers() {
	for follower := range b.followers {
		select {
		case follower.wake <- struct{}{}:
		default:
		}
	}
}

// Watched reports whether a person who can answer is looking.
func (b *Board) Watched() bool { return b.watchers.Load() > 0 }

// Wake signals that Take may have something.
func (f *Follower) Wake() <-chan struct{} { return f.wake }

// Take appends the messages that the follower lacks. The caller must not change them.
func (f *Follower) Take(messages [][]byte) [][]byte {
	b := f.board
	b.mu.RLock()
	since := f.seq
	f.seq = b.log.last
	if b.log.resumes(since) {
		defer b.mu.RUnlock()
		for seq := since + 1; seq <= f.seq; seq++ {
			messages = append(messages, *b.log.at(seq))
		}
		return messages
	}
	snapshot := deck.Snapshot{Patch: deck.Patch{Seq: f.seq, Type: deck.SnapshotPatch}, Sessions: inOrder(b.fleet()), Requests: b.fleetRequests()}
	b.mu.RUnlock()
	for i, request := range snapshot.Requests {
		snapshot.Requests[i] = request.Brief()
	}
	return append(messages, encode(snapshot))
}

// Heartbeat returns a message that says only that the stream is alive.
func (f *Follower) Heartbeat() []byte {
	return append(patchHead(f.seq, deck.HeartbeatPatch), '}')
}

// SetWatching says whether a person who can answer is looking at this stream.
func (f *Follower) SetWatching(watching bool) {
	if was := f.watching.Swap(watching); watching && !was {
		f.board.watchers.Add(1)
	} else if was && !watching {
		f.board.watchers.Add(-1)
	}
}

// Close ends the stream.
func (f *Follower) Close() {
	f.SetWatching(false)
	f.board.mu.Lock()
	defer f.board.mu.Unlock()
	delete(f.board.followers, f)
}
