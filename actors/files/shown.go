package files

import (
	"hash/maphash"
	"sync"
)

// maxShown bounds the memory. Past it all is forgotten, and comes back as the conversations are read again.
const maxShown = 1 << 16

var shownSeed = maphash.MakeSeed()

// shown holds the paths of the media that blocks have had since deckd started.
type shown struct {
	mu    sync.Mutex
	paths map[uint64]struct{}
}

func (s *shown) add(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paths == nil || len(s.paths) == maxShown {
		s.paths = map[uint64]struct{}{}
	}
	s.paths[maphash.String(shownSeed, path)] = struct{}{}
}

// Shown reports whether a block has had the file among its media.
func (f *Files) Shown(path string) bool {
	f.shown.mu.Lock()
	defer f.shown.mu.Unlock()
	_, found := f.shown.paths[maphash.String(shownSeed, path)]
	return found
}
