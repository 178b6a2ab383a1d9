package deck

import (
	"context"
	"time"
)

// Archive reads what one agent keeps of its own conversations. Its methods may run at the same time.
// Reading something twice is harmless: deckd merges responses and entries on their ids.
type Archive interface {
	// List finds every transcript, and counts the folders or databases that it could not read. It runs before each report.
	List(ctx context.Context, found func(Transcript)) (unreadable int)
	// ListSession finds a live session's transcripts, its subagents' included. It runs often, so it must not walk the archive.
	ListSession(ctx context.Context, session string, seat Seat, found func(Transcript))
	// Read gives the sink what follows the scan's cursor, and moves the cursor on.
	// Bad records are counted in its faults; an error means that the transcript could not be read at all.
	Read(ctx context.Context, scan *Scan) error
}

// Transcript is a part of an archive that changes as one: a file, or one session's rows in a database.
type Transcript struct {
	Name  string // unique in its archive
	Size  int64  // in bytes, roughly; for progress
	Stamp int64  // differs after any change; a scan may set it to that of what it has read
}

// Pass says what a scan is for. Usage goes first and alone, since it needs only a few of the lines.
type Pass int

// The passes.
const (
	UsagePass Pass = iota // responses, and the agent's folder
	TextPass              // entries and all that describes the conversation; it alone counts faults in records
)

// Scan is one pass over one transcript, taken up where the last one stopped.
type Scan struct {
	Transcript
	Pass   Pass
	Cursor string // the archive's own; empty at first
	Faults Faults // so far
	// Created is when the transcript was made, if the archive knows. Of two sessions that hold a response, the older one pays.
	Created time.Time
	Sink
}

// Sink takes what a scan finds. A subagent's records go to the session that started it.
type Sink interface {
	Count(Response)
	Keep(session string, entry Entry)
	Describe(session string, about About)
	// Advance reports bytes that were read.
	Advance(bytes int64)
}

// Response is one billed reply of a model. Of several with one ID, that with the most tokens counts.
type Response struct {
	ID      string // the same in every copy
	Session string
	At      time.Time
	Model   string
	Tokens
	CacheWriteHour int64  // the part of CacheWrite that is kept for an hour
	Tier           string // fast, priority, flex or batch; empty for the standard price
	USOnly         bool   // inference was kept within the United States, which costs more
	WebSearches    int64
	OwnCost        Money // the agent's own price; zero where it has none
}

// About describes a conversation. An empty field says nothing; otherwise the later one holds, except for Cwd.
type About struct {
	Cwd         string
	SubagentCwd string // stands in for Cwd until that is known
	Branch      string
	Title       string
	AutoTitle   string
	AgentCost   Money // the agent's own running total
}

// Faults count what was wrong with transcripts.
type Faults struct {
	Torn        int `json:"torn" doc:"Files whose last line is half written."`
	Malformed   int `json:"malformed" doc:"Records that could not be read."`
	Unknown     int `json:"unknown" doc:"Records of a type that deckd does not know."`
	Oversized   int `json:"oversized" doc:"Lines over 16 MiB. Their usage counts, and their text is clipped."`
	InvalidText int `json:"invalid_text" doc:"Lines that are not UTF-8. They count, with the bad bytes replaced."`
	Rewritten   int `json:"rewritten" doc:"Times that a file was truncated or rewritten, and so read again."`
	Unreadable  int `json:"unreadable" doc:"Files and folders that could not be opened."`
}

// Progress is how far a pass has come with the work at hand.
type Progress struct {
	Running bool  `json:"running"`
	Done    int64 `json:"done" doc:"Bytes."`
	Total   int64 `json:"total" doc:"Bytes."`
}

// IndexStatus describes what deckd has taken from the agents' own stores.
type IndexStatus struct {
	Usage         Progress `json:"usage"`
	Text          Progress `json:"text"`
	Transcripts   int      `json:"transcripts"`
	Conversations int      `json:"conversations"`
	Faults        Faults   `json:"faults"`
}
