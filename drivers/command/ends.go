package command

import (
	"regexp"
	"strings"
	"sync"

	"deckd/actors/deck"
)

const (
	outputBytes = 32 << 10
	// endBytes is kept of each end. It is more than is shown, since control sequences take room.
	endBytes = 4 * outputBytes
)

// controls matches, as ECMA-48 has them, control sequences, control strings, other escapes and single controls.
var controls = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\a\x1b\n]*(\a|\x1b\\)?|\x1b[ -/]*[0-~]|[\x00-\x08\x0b-\x1f\x7f-\x{9f}]`)
})

// ends keeps the start and the end of any amount of output.
type ends struct {
	mu         sync.Mutex
	head, tail []byte
	cut        bool
}

func (e *ends) Write(data []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	room := min(endBytes-len(e.head), len(data))
	e.head, e.tail = append(e.head, data[:room]...), append(e.tail, data[room:]...)
	if len(e.tail) > 2*endBytes {
		e.tail, e.cut = append(e.tail[:0], e.tail[len(e.tail)-endBytes:]...), true
	}
	return len(data), nil
}

func (e *ends) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	gap := ""
	if e.cut {
		gap = "\n…\n"
	}
	text := strings.ToValidUTF8(string(e.head)+gap+string(e.tail), "\ufffd")
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return deck.ClipMiddle(controls().ReplaceAllString(text, ""), outputBytes)
}
