package claude

import (
	"context"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// Archive reads Claude Code's transcripts. It implements deck.Archive.
type Archive struct {
	Home string // Claude Code's folder
}

// List implements deck.Archive.
func (a Archive) List(ctx context.Context, found func(deck.Transcript)) (unreadable int) {
	return jsonl.List(ctx, filepath.Join(a.Home, "projects"), found)
}

// ListSession implements deck.Archive.
func (Archive) ListSession(ctx context.Context, _ string, seat deck.Seat, found func(deck.Transcript)) {
	if stem, ok := strings.CutSuffix(seat.Transcript, ".jsonl"); ok {
		jsonl.Find(seat.Transcript, found)
		jsonl.List(ctx, filepath.Join(stem, subagentsFolder), found)
	}
}

const subagentsFolder = "subagents"

// Read implements deck.Archive.
func (Archive) Read(ctx context.Context, scan *deck.Scan) error {
	// Records name their session. The path is for those that do not.
	stem, _, inSubagent := strings.Cut(filepath.ToSlash(scan.Name), "/"+subagentsFolder+"/agent-")
	file := &archived{Scan: scan, session: strings.TrimSuffix(filepath.Base(stem), ".jsonl"), subagent: inSubagent}
	if scan.Pass == deck.UsagePass {
		return jsonl.Read(ctx, scan, file.count)
	}
	return jsonl.Read(ctx, scan, file.keep)
}

// archived is one scan of one transcript.
type archived struct {
	*deck.Scan
	session  string
	subagent bool
	placed   struct{ session, branch string } // as the sink was last told
	// The record at hand; one for each line would be half of a scan's garbage.
	billed billedRecord
	spoken spokenRecord
}

// head is what the records of a conversation have in common.
type head struct {
	Type      string `json:"type"`
	UUID      string `json:"uuid"`
	At        string `json:"timestamp"`
	Session   string `json:"sessionId"`
	Cwd       string `json:"cwd"`
	Branch    string `json:"gitBranch"`
	Sidechain bool   `json:"isSidechain"`
}

// place returns a record's session, and describes that when its folder is first seen or its branch changes.
func (f *archived) place(h *head) string {
	if h.Session != "" {
		f.session = h.Session
	}
	if h.Cwd == "" || f.placed.session == f.session && f.placed.branch == h.Branch {
		return f.session
	}
	f.placed.session, f.placed.branch = f.session, h.Branch
	switch {
	case f.subagent || h.Sidechain:
		f.Describe(f.session, deck.About{SubagentCwd: h.Cwd})
	case h.Branch == "HEAD" || f.Pass == deck.UsagePass: // HEAD stands for no branch.
		f.Describe(f.session, deck.About{Cwd: h.Cwd})
	default:
		f.Describe(f.session, deck.About{Cwd: h.Cwd, Branch: h.Branch})
	}
	return f.session
}
