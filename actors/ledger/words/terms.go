package words

import (
	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"
)

// Terms gathers the distinct terms of some texts. Characters of unspaced scripts count alone and in pairs.
type Terms struct {
	seen map[uint64]struct{}
	list []byte
}

// Add takes in a text.
func (t *Terms) Add(text string) {
	if t.seen == nil {
		t.seen = map[uint64]struct{}{}
	}
	var pair []byte
	for s := (splitter{text: norm.NFC.String(text)}); s.next(); {
		t.add(s.term)
		if len(pair) > 0 && s.unspaced {
			t.add(append(pair, s.term...))
		}
		if pair = pair[:0]; s.unspaced {
			pair = append(pair, s.term...)
		}
	}
}

func (t *Terms) add(term []byte) {
	known := len(t.seen)
	if t.seen[xxhash.Sum64(term)] = struct{}{}; len(t.seen) > known {
		t.list = append(append(t.list, ' '), term...)
	}
}

// Take returns the terms with spaces between them, and starts afresh. A term holds no ASCII but small letters and digits.
func (t *Terms) Take() string {
	list := string(t.list[min(1, len(t.list)):])
	clear(t.seen)
	t.list = t.list[:0]
	return list
}
