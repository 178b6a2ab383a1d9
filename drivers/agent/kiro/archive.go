package kiro

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

func (s stores) sessions() string { return filepath.Join(s.root, "sessions") }

// locate names the session of a transcript: of version 3, of one of its subagents, or a flat one of version 2.
func locate(path string) (session string, subagent, flat bool) {
	switch dir := filepath.Dir(path); {
	case filepath.Base(path) == messagesFile:
		return filepath.Base(dir), false, false
	case filepath.Base(dir) == "sub-executions":
		return filepath.Base(filepath.Dir(dir)), true, false
	case filepath.Base(dir) == "cli":
		return strings.TrimSuffix(filepath.Base(path), ".jsonl"), false, true
	}
	return "", false, false
}

// listFiles leaves out other files of JSON lines, such as a snapshot of one of the user's.
func listFiles(ctx context.Context, dir string, found func(deck.Transcript)) (unreadable int) {
	return jsonl.List(ctx, dir, func(file deck.Transcript) {
		if session, _, _ := locate(file.Name); session != "" && !strings.Contains(filepath.ToSlash(file.Name[len(dir):]), "/snapshots/") {
			found(file)
		}
	})
}

// List implements deck.Archive.
func (s stores) List(ctx context.Context, found func(deck.Transcript)) (unreadable int) {
	return listFiles(ctx, s.sessions(), found) + s.database.list(ctx, found)
}

// ListSession implements deck.Archive.
func (stores) ListSession(ctx context.Context, _ string, seat deck.Seat, found func(deck.Transcript)) {
	if seat.Transcript != "" {
		jsonl.Find(seat.Transcript, found)
		jsonl.List(ctx, filepath.Join(filepath.Dir(seat.Transcript), "sub-executions"), found)
	}
}

// Read implements deck.Archive.
func (s stores) Read(ctx context.Context, scan *deck.Scan) error {
	if scan.Pass == deck.UsagePass { // Kiro bills in credits, and stores no tokens.
		scan.Advance(scan.Size)
		return nil
	}
	if session, stored := strings.CutPrefix(scan.Name, inDatabase); stored {
		return s.database.read(ctx, scan, session)
	}
	session, subagent, flat := locate(scan.Name)
	c := &conversation{Scan: scan, session: session, subagent: subagent, facts: heading(scan.Name)}
	if flat {
		return jsonl.Read(ctx, scan, c.readFlat)
	}
	return jsonl.Read(ctx, scan, c.readRecord)
}

// conversation is one scan of one transcript.
type conversation struct {
	*deck.Scan
	session             string
	facts               deck.Facts
	subagent, described bool
}

// keep describes the session once it has anything to show.
func (c *conversation) keep(id string, at time.Time, role deck.Role, tool, text string) {
	if text == "" && tool == "" {
		return
	}
	if !c.described {
		c.described = true
		c.Describe(c.session, deck.About{Cwd: c.facts.Cwd, AutoTitle: c.facts.AutoTitle})
	}
	c.Keep(c.session, deck.Entry{ID: id, At: at.UTC(), Role: role, Tool: tool, Text: text, Subagent: c.subagent})
}

// reading is what a scan carries from line to line.
type reading struct {
	Lines int       `json:"lines"`
	At    time.Time `json:"at"`
	Calls []string  `json:"calls,omitempty"` // the latest, each of which is written again when its status changes
}

func (c *conversation) readRecord(state *reading, line []byte) error {
	const remembered = 32
	state.Lines++
	var r record
	if err := jsonl.Decode(line, &r); err != nil {
		return err
	}
	id, at := cmp.Or(r.ID, filepath.Base(c.Name)+strconv.Itoa(state.Lines)), cmp.Or(r.At, c.Created)
	switch p := &r.Payload; {
	case p.Type == "":
		return jsonl.ErrUnknown
	case p.Type == "user":
		c.keep(id, at, deck.UserRole, "", r.text())
	case r.says():
		c.keep(id, at, deck.AgentRole, "", r.text())
	case p.Type == "tool_call" && (p.Call == "" || !slices.Contains(state.Calls, p.Call)):
		state.Calls = append(state.Calls[max(0, len(state.Calls)-remembered):], p.Call)
		c.keep(id, at, deck.ToolRole, p.Tool, summary(p.Args, c.facts.Cwd))
	}
	return nil
}

func (c *conversation) readFlat(state *reading, line []byte) error {
	var r struct {
		Kind string `json:"kind"`
		Data struct {
			Content []struct {
				Kind string `json:"kind"`
				Data any    `json:"data"`
			} `json:"content"`
			Meta struct {
				Seconds float64 `json:"timestamp"`
			} `json:"meta"`
		} `json:"data"`
	}
	state.Lines++
	if err := jsonl.Decode(line, &r); err != nil {
		return err
	}
	role := deck.AgentRole
	switch r.Kind {
	case "":
		return jsonl.ErrUnknown
	case "Prompt":
		role = deck.UserRole
	case "AssistantMessage":
	default:
		return nil
	}
	if seconds := r.Data.Meta.Seconds; seconds > 0 {
		state.At = time.UnixMilli(int64(seconds * 1000))
	}
	for i, block := range r.Data.Content {
		// Only prompts have a time. What follows one steps on from it, to keep its order.
		state.At = cmp.Or(state.At, c.Created).Add(time.Millisecond)
		id := strconv.Itoa(state.Lines) + "/" + strconv.Itoa(i)
		if text, _ := block.Data.(string); block.Kind == "text" {
			c.keep(id, state.At, role, "", text)
		} else if use, _ := block.Data.(map[string]any); block.Kind == "toolUse" {
			c.keep(id, state.At, deck.ToolRole, field(use, "name"), summary(use["input"], c.facts.Cwd))
		}
	}
	return nil
}
