package words

import (
	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"
)

// Terms gathers the terms of some texts. Characters of unspaced scripts count alone and in pairs.
type Terms struct {
	// recent leaves out nearly all repeats, several times as fast as a map would all. The index ignores the rest.
	recent [1 << 13]uint64
	list   []byte
}

// Add takes in a text.
func (t *Terms) Add(text string) {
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
	hash := xxhash.Sum64(term)
	if slot := &t.recent[hash%uint64(len(t.recent))]; *slot != hash {
		*slot, t.list = hash, append(append(t.list, ' '), term...)
	}
}

// Take returns the terms with spaces between them, and starts afresh. A term holds no ASCII but small letters and digits.
func (t *Terms) Take() string {
	list := string(t.list[min(1, len(t.list)):])
	clear(t.recent[:])
	t.list = t.list[:0]
	return list
}
