package chat

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"deckd/drivers/safefile"
)

// memory is what one run leaves for the next.
type memory struct {
	Agent string `json:"agent,omitempty"`
	Calm  bool   `json:"calm,omitempty"`
	path  string
}

func recall(path string) memory {
	kept := memory{path: path}
	content, _ := os.ReadFile(path) // What cannot be read is not remembered.
	_ = json.Unmarshal(content, &kept)
	return kept
}

func (m memory) save() error {
	content, _ := json.Marshal(m) // It holds a text and a flag.
	if m.path == "" || safefile.Holds(m.path, content, 0o600) {
		return nil
	}
	return safefile.Write(m.path, content, 0o600)
}

const historyLength = 1000

// history is what was typed, oldest first. Its file has a JSON string a line, to which several programs can append.
type history struct {
	path    string
	entries []string
	back    int    // how far the person has gone into it
	draft   string // what the input held before that
}

func loadHistory(path string) *history {
	h := &history{path: path}
	content, _ := os.ReadFile(path) // There is none at first.
	lines := slices.Collect(bytes.Lines(content))
	kept := lines[max(len(lines)-historyLength, 0):]
	for _, line := range kept {
		var entry string
		if json.Unmarshal(line, &entry) == nil {
			h.entries = append(h.entries, entry)
		}
	}
	if len(lines) > 2*historyLength {
		_ = safefile.Write(path, bytes.Join(kept, nil), 0o600) // The next start tries again.
	}
	return h
}

// add leaves out what starts with a space, as a shell does.
func (h *history) add(text string) error {
	h.back = 0
	if strings.TrimSpace(text) == "" || text[0] == ' ' || len(h.entries) > 0 && h.entries[len(h.entries)-1] == text {
		return nil
	}
	h.entries = append(h.entries, text)
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(text), file.Close())
}

// step goes to an older or newer entry, and returns what the input is to hold.
func (h *history) step(older bool, current string) string {
	switch {
	case older && h.back < len(h.entries):
		if h.back++; h.back == 1 {
			h.draft = current
		}
	case older || h.back == 0:
		return current
	default:
		if h.back--; h.back == 0 {
			return h.draft
		}
	}
	return h.entries[len(h.entries)-h.back]
}
