package codex

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/drivers/agent/carry"
	"deckd/drivers/agent/jsonl"
)

// Carrier moves a thread and those of its subagents, each as THREAD.jsonl. It implements carry.Carrier.
type Carrier struct{}

// Pack implements carry.Carrier.
func (Carrier) Pack(ctx context.Context, session, stage string) (dir string, err error) {
	h := findHome()
	own, ok := readHead(h.rolloutOf(session))
	if !ok {
		return "", carry.ErrUnwritten
	}
	threads := []string{session}
	(&archive{home: h}).List(ctx, func(file deck.Transcript) {
		if thread := threadOf(file.Name); !began(thread, session) && !slices.Contains(threads, thread) {
			if head, ok := readHead(file.Name); ok && h.sessionOf(&head) == session {
				threads = append(threads, thread)
			}
		}
	})
	for _, thread := range threads {
		if err := carry.Create(filepath.Join(stage, thread+".jsonl"), func(out *bufio.Writer) error { return h.flatten(thread, out) }); err != nil {
			return "", err
		}
	}
	return own.Cwd, nil
}

func (h home) rolloutOf(thread string) string {
	for newest := range h.stretches(deck.Past{Session: thread}) {
		return newest.path
	}
	return ""
}

// rawRecord is a record that can be written again.
type rawRecord struct {
	At      string          `json:"timestamp"`
	Ordinal int64           `json:"ordinal"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`
}

// flatten writes a thread as one rollout. A fork then needs no parent, whose later turns are none of its business,
// and no offset into one, which a new folder's name would shift.
func (h home) flatten(thread string, out *bufio.Writer) error {
	stretches := slices.Collect(h.stretches(deck.Past{Session: thread}))
	if len(stretches) == 0 || stretches[len(stretches)-1].head.Base.Thread != "" {
		return errors.New("it continues a conversation that is gone from this machine")
	}
	if len(stretches) == 1 {
		return carry.Lines(stretches[0].path, func(line []byte) error { return carry.WriteLine(out, line) })
	}
	own, err := standaloneHead(stretches[0].path)
	if err != nil {
		return err
	}
	for _, s := range slices.Backward(stretches) {
		err := carry.Lines(s.path, func(line []byte) (err error) {
			switch r := stampOf(line); {
			case r.Type == "" || s.ordinal > 0 && r.Ordinal >= s.ordinal:
				return nil
			case r.Type == "session_meta" && r.Ordinal == 0:
				line, err = carry.Encode(own)
			case r.Type == "session_meta":
				// Codex gives the model nothing from before a head. An empty count takes its place, so that the ordinals stay.
				line, err = carry.Encode(rawRecord{r.At, r.Ordinal, "event_msg", []byte(`{"type":"token_count","info":null,"rate_limits":null}`)})
			}
			return errors.Join(err, carry.WriteLine(out, line))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func standaloneHead(rollout string) (head rawRecord, err error) {
	var fields map[string]json.RawMessage
	_ = carry.Lines(rollout, func(line []byte) error { // What cannot be read has no payload.
		_ = json.Unmarshal(line, &head)
		return io.EOF
	})
	if err := json.Unmarshal(head.Payload, &fields); err != nil {
		return head, fmt.Errorf("read %s: %w", rollout, err)
	}
	delete(fields, "history_base")
	delete(fields, "forked_from_ordinal_exclusive")
	head.Ordinal = 0
	head.Payload, err = carry.Encode(fields)
	return head, err
}

// Unpack implements carry.Carrier.
func (Carrier) Unpack(_ context.Context, arrival carry.Arrival) (landing carry.Landing, err error) {
	h := findHome()
	own, others := carry.Placement{Name: arrival.Session + ".jsonl"}, []carry.Placement{}
	for _, name := range arrival.Names {
		head, _ := readHead(arrival.Path(name)) // Without one it has no id.
		id, err := uuid.Parse(head.ID)
		if err != nil || name != id.String()+".jsonl" || head.Base.Thread != "" || name != own.Name && !slices.Contains(arrival.Names, head.parent()+".jsonl") {
			return landing, carry.Stray(name)
		}
		path := h.rolloutOf(head.ID)
		if path == "" {
			start := time.Unix(id.Time().UnixTime())
			path = h.path("sessions", start.Format("2006/01/02"), "rollout-"+start.Format("2006-01-02T15-04-05-")+name)
		}
		if name == own.Name {
			own.Path = path
		} else {
			others = append(others, carry.Placement{Name: name, Path: path})
		}
	}
	if here, ok := readHead(own.Path); ok {
		landing.Dir = here.Cwd
	} else if landing.Dir, err = arrival.Folder(); err != nil {
		return landing, err
	}
	move := carry.Mover(arrival.From, landing.Dir, ":", "[", ",")
	placer := carry.Placer{Arrival: arrival, Dir: landing.Dir, Key: carriedKey, Folder: carriedFolder, Move: func(line []byte) []byte {
		if stampOf(line).settles() {
			return move(line)
		}
		return line
	}}
	landing.Status, err = placer.Place(own, others)
	return landing, err
}

// stamp is enough of a record to know it again.
type stamp struct {
	At      string `json:"timestamp"`
	Ordinal int64
	Type    string
	Payload struct{ Type, Cwd string }
}

func stampOf(line []byte) (s stamp) {
	_ = jsonl.Decode(line, &s) // A torn line has none.
	return s
}

// settles reports whether the record says where the thread works, and so differs from machine to machine.
func (s stamp) settles() bool {
	return s.Type == "session_meta" || s.Type == "turn_context" || s.Payload.Type == "thread_settings_applied"
}

func carriedFolder(line []byte) string {
	if s := stampOf(line); s.settles() {
		return s.Payload.Cwd
	}
	return ""
}

func carriedKey(line []byte) string {
	switch s := stampOf(line); {
	case !json.Valid(line):
		return ""
	case s.Ordinal > 0 || s.settles():
		return fmt.Sprint(s.At, " ", s.Ordinal)
	}
	return string(line) // Old rollouts have no ordinals.
}
