package gemini

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

const (
	chatsFolder = "chats"
	// maxOldBytes bounds a transcript of the older kind, which is one JSON object and so is read whole.
	maxOldBytes = 64 << 20
)

// Archive reads Gemini CLI's transcripts. It implements deck.Archive.
type Archive struct {
	Folder string // Gemini CLI's
}

// projects lists a folder for each project that Gemini CLI has run in.
func (a Archive) projects() (folders []string, err error) {
	entries, err := os.ReadDir(filepath.Join(a.Folder, "tmp"))
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			folders = append(folders, filepath.Join(a.Folder, "tmp", entry.Name()))
		}
	}
	return folders, err
}

// List implements deck.Archive.
func (a Archive) List(ctx context.Context, found func(deck.Transcript)) (unreadable int) {
	projects, err := a.projects()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		unreadable++
	}
	for _, project := range projects {
		chats := filepath.Join(project, chatsFolder)
		unreadable += jsonl.List(ctx, chats, found)
		entries, _ := os.ReadDir(chats) // It has been counted.
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "session-") && isOld(entry.Name()) {
				unreadable += jsonl.Find(filepath.Join(chats, entry.Name()), found)
			}
		}
	}
	return unreadable
}

func isOld(path string) bool { return strings.HasSuffix(path, ".json") }

// ListSession implements deck.Archive.
func (Archive) ListSession(ctx context.Context, session string, seat deck.Seat, found func(deck.Transcript)) {
	if seat.Transcript != "" {
		jsonl.Find(seat.Transcript, found)
		jsonl.List(ctx, filepath.Join(filepath.Dir(seat.Transcript), session), found)
	}
}

// Read implements deck.Archive.
func (Archive) Read(ctx context.Context, scan *deck.Scan) error {
	f, dir := &archived{Scan: scan}, filepath.Dir(scan.Name)
	if filepath.Base(dir) != chatsFolder { // A subagent's lies in a folder with its session's name.
		f.parent, dir = filepath.Base(dir), filepath.Dir(dir)
	}
	f.cwd = projectRoot(filepath.Dir(dir))
	if isOld(scan.Name) {
		return f.readOld()
	}
	return jsonl.Read(ctx, scan, f.read)
}

// projectRoot is where a project's sessions ran. Older releases kept only a hash of that.
func projectRoot(project string) string {
	root, _ := watch.ReadFile(filepath.Join(project, ".project_root"), deck.PathLimit)
	return strings.TrimSpace(string(root))
}

// archived is one scan of one transcript.
type archived struct {
	*deck.Scan
	parent, cwd string
	placed      bool
}

func (f *archived) read(session *string, line []byte) error {
	if f.Pass == deck.UsagePass && *session != "" && !bytes.Contains(line, []byte(`"tokens":`)) {
		return nil
	}
	var r record
	if err := jsonl.Decode(line, &r); err != nil {
		return err
	}
	*session = cmp.Or(f.parent, r.Session, *session, strings.TrimSuffix(filepath.Base(f.Name), ".jsonl")) // Without its heading it still counts.
	return f.take(*session, &r)
}

func (f *archived) readOld() error {
	text, err := watch.ReadFile(f.Name, maxOldBytes)
	if err != nil {
		return err
	}
	f.Advance(int64(len(text)))
	var whole struct {
		Session  string   `json:"sessionId"`
		Summary  string   `json:"summary"`
		Messages []record `json:"messages"`
	}
	sound := jsonl.Decode(text, &whole) == nil && whole.Session != ""
	if f.Faults = (deck.Faults{}); !sound {
		if f.Pass == deck.TextPass {
			f.Faults.Malformed++
		}
		return nil // A bad record is a fault, and no error.
	}
	for i := range whole.Messages {
		_ = f.take(whole.Session, &whole.Messages[i]) // That format gains no new types.
	}
	f.Describe(whole.Session, deck.About{AutoTitle: whole.Summary})
	return nil
}

func (f *archived) take(session string, r *record) error {
	keep := func(part int, role deck.Role, tool, text string) {
		if text != "" || tool != "" {
			f.place(session)
			f.Keep(session, deck.Entry{ID: r.ID + "/" + strconv.Itoa(part), At: r.At.UTC(), Role: role, Tool: tool, Text: text, Subagent: f.parent != ""})
		}
	}
	if r.At.IsZero() {
		r.At = f.Created
	}
	switch t := r.Tokens; {
	case f.Pass == deck.UsagePass:
		if t != nil && r.Type == fromModel {
			f.place(session)
			f.Count(deck.Response{ID: r.ID, Session: session, At: r.At.UTC(), Model: r.Model, Tokens: deck.Tokens{
				Input: max(t.Input-t.Cached, 0) + t.Tool, CacheRead: t.Cached, Output: t.Output + t.Thoughts,
			}})
		}
	case r.Type == fromUser:
		keep(0, deck.UserRole, "", typed(string(cmp.Or(r.Typed, r.Content))))
	case r.responded():
		keep(0, deck.AgentRole, "", string(r.Content))
		for i, call := range r.Calls {
			keep(i+1, deck.ToolRole, call.Name, call.summary(f.cwd))
		}
	case r.Set != nil:
		if r.Set.Summary != "" && f.parent == "" {
			f.Describe(session, deck.About{AutoTitle: r.Set.Summary})
		}
	case r.Session == "" && r.Patch == nil && r.Rewind == "" && r.Type != fromModel && r.Type != notice && r.Type != failure && r.Type != "warning":
		return jsonl.ErrUnknown
	}
	return nil
}

// place describes the session once it has anything to show: every start leaves a transcript.
func (f *archived) place(session string) {
	if !f.placed {
		f.placed = true
		f.Describe(session, deck.About{Cwd: f.cwd})
	}
}
