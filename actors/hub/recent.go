package hub

import (
	"sync"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// recent bridges the moment in which a session or request has left the board and is not yet in the store.
type recent struct {
	requests lately[string, string] // the machine of each
	ended    lately[board.Origin, wire.View]
}

func (r *recent) note(news News) {
	for _, view := range news.Sessions {
		for _, request := range view.Closed {
			r.requests.put(request.ID, news.Machine)
		}
		switch origin := (board.Origin{Machine: news.Machine, ID: view.ID}); {
		case view.State != deck.Ended:
			r.ended.drop(origin)
		case !r.ended.get(origin).Gone: // The news of its end can come after the reply that it was removed.
			r.ended.put(origin, wire.View{Session: view.Session, Gone: view.Gone})
		}
	}
}

const keptLately = 256

// lately keeps at least the last keptLately values, and at most twice as many.
type lately[K comparable, V any] struct {
	mu           sync.Mutex
	newer, older map[K]V
}

func (l *lately[K, V]) put(key K, value V) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.newer == nil || len(l.newer) == keptLately {
		l.newer, l.older = map[K]V{}, l.newer
	}
	delete(l.older, key)
	l.newer[key] = value
}

func (l *lately[K, V]) get(key K) V {
	l.mu.Lock()
	defer l.mu.Unlock()
	if value, found := l.newer[key]; found {
		return value
	}
	return l.older[key]
}

func (l *lately[K, V]) drop(key K) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.newer, key)
	delete(l.older, key)
}

func (l *lately[K, V]) each(visit func(K, V)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, values := range []map[K]V{l.newer, l.older} {
		for key, value := range values {
			visit(key, value)
		}
	}
}
