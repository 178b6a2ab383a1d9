package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/jsonl"
)

const (
	threadIDLength = 36
	// maxAncestors ends a loop of threads that name each other.
	maxAncestors = 64
)

// archive reads Codex's rollouts. It implements deck.Archive.
type archive struct {
	home   home
	limits agent.Limits

	mu     sync.Mutex
	recent map[string]string // the session of each rollout of the last days
}

// List implements deck.Archive.
func (a *archive) List(ctx context.Context, found func(deck.Transcript)) (unreadable int) {
	return jsonl.List(ctx, a.home.path("sessions"), found) + jsonl.List(ctx, a.home.path("archived_sessions"), found) +
		jsonl.Find(a.home.path(titlesKey), found)
}

// ListSession implements deck.Archive. A subagent's rollout lies in the folder of the day on which it began, however old its session is.
func (a *archive) ListSession(_ context.Context, session string, seat deck.Seat, found func(deck.Transcript)) {
	own := seat.Transcript
	if own == "" {
		own = a.home.findRollout(session)
	}
	jsonl.Find(own, found)

	a.mu.Lock()
	defer a.mu.Unlock()
	recent := make(map[string]string, len(a.recent))
	for days := -2; days <= 1; days++ { // Codex's time zone need not be deckd's.
		folder := a.home.path("sessions", time.Now().UTC().AddDate(0, 0, days).Format("2006/01/02"))
		entries, _ := os.ReadDir(folder) // No folder, no rollouts.
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if recent[path] = a.recent[path]; recent[path] == "" && strings.HasSuffix(path, ".jsonl") {
				if head, ok := readHead(path); ok {
					recent[path] = a.home.sessionOf(&head)
				}
			}
			if recent[path] == session && path != own {
				jsonl.Find(path, found)
			}
		}
	}
	a.recent = recent
}

// Read implements deck.Archive.
func (a *archive) Read(ctx context.Context, scan *deck.Scan) error {
	file := &archived{Scan: scan, home: a.home, limits: a.limits}
	switch titles := filepath.Base(scan.Name) == titlesKey; {
	case titles && scan.Pass == deck.UsagePass:
		scan.Advance(scan.Size)
		return nil
	case titles:
		return jsonl.Read(ctx, scan, file.name)
	case scan.Pass == deck.UsagePass:
		return jsonl.Read(ctx, scan, func(state *billing, line []byte) error { return file.count(ctx, state, line) })
	}
	return jsonl.Read(ctx, scan, file.keep)
}

// archived is one scan of one file.
type archived struct {
	*deck.Scan
	record record // the current line, which is too large to allocate for each
	home   home
	limits agent.Limits
}

// owner is whose a rollout is.
type owner struct {
	Thread  string    `json:"thread,omitempty"`
	Session string    `json:"session,omitempty"` // the thread itself, unless that is a subagent
	Created time.Time `json:"created,omitzero"`
	// Inherits says that the records are the copy of its parent's history with which a subagent can begin.
	Inherits bool `json:"inherits,omitempty"`
}

// parse decodes a line, and follows whose it is. first reports the thread's own session_meta, as against an ancestor's.
func (f *archived) parse(o *owner, line []byte) (r *record, first bool, err error) {
	if r, f.record = &f.record, (record{}); jsonl.Decode(line, r) != nil {
		// Types of payload share field names, and only the slow decoder reads on past one of another shape.
		if *r = (record{}); jsonl.Tolerant(line, r) != nil {
			return nil, false, errMalformed
		}
	}
	p := &r.Payload
	switch first = r.Type == "session_meta" && o.Thread == ""; {
	case first:
		p.ID = cmp.Or(p.ID, threadOf(f.Name))
		o.Thread, o.Session, o.Created = p.ID, f.home.sessionOf(p), r.At
	case o.Thread == "": // Its first line is lost.
		o.Thread, o.Session, o.Created = threadOf(f.Name), cmp.Or(p.Session, threadOf(f.Name)), r.At
	case r.Type == "session_meta":
		o.Inherits = o.Inherits || o.Session != o.Thread && p.ID != o.Thread
	case p.Type == turnStarted:
		o.Inherits = o.Inherits && began(p.Turn, o.Thread)
	}
	// A file's own age would change when it is moved or compressed.
	if f.Created = o.Created; first && o.Session == o.Thread {
		f.Describe(o.Session, deck.About{Cwd: p.Cwd, Branch: p.Git.Branch})
	} else if first {
		f.Describe(o.Session, deck.About{SubagentCwd: p.Cwd})
	}
	return r, first, nil
}

var errMalformed = deck.Errorf(deck.Invalid, "not a record of a rollout")

// began reports whether one id was made before another. Codex's ids start with their time.
func began(id, before string) bool {
	const timeDigits = len("01234567-89ab")
	return len(id) == threadIDLength && len(before) == threadIDLength && id[:timeDigits] < before[:timeDigits]
}

// threadOf takes the thread from rollout-TIME-THREAD.jsonl. After a revert, _ROLLOUT follows the thread.
func threadOf(rollout string) string {
	stem, _, _ := strings.Cut(filepath.Base(rollout), ".")
	stem, _, _ = strings.Cut(stem, "_")
	return stem[max(0, len(stem)-threadIDLength):]
}

// parent returns the thread that started a subagent, or "".
func (p *recordPayload) parent() string {
	var source struct {
		Subagent struct {
			Spawn struct {
				Parent string `json:"parent_thread_id"`
			} `json:"thread_spawn"`
		}
	}
	_ = json.Unmarshal(p.Source, &source) // Other sources are words.
	return cmp.Or(p.Parent, source.Subagent.Spawn.Parent)
}

// sessionOf returns the thread that a person started. Early subagents name only their parents.
func (h home) sessionOf(head *recordPayload) string {
	for range maxAncestors {
		parent := head.parent()
		if parent == "" {
			break
		}
		if head.Session != "" && head.Session != head.ID {
			return head.Session
		}
		above, ok := readHead(h.findAnywhere(parent))
		if head = &above; !ok {
			return parent
		}
	}
	return head.ID
}

// findAnywhere is findRollout, but also finds a thread that is archived.
func (h home) findAnywhere(thread string) string {
	if path := h.findRollout(thread); path != "" {
		return path
	}
	entries, _ := os.ReadDir(h.path("archived_sessions")) // No folder, no rollout.
	if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), thread+".jsonl") }); i >= 0 {
		return h.path("archived_sessions", entries[i].Name())
	}
	return ""
}
