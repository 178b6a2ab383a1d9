package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/cespare/xxhash/v2"

	"deckd/actors/deck"
	"deckd/actors/ledger/words"
)

// Key stands for a transcript, conversation, response or entry. Among five million, two share one with a chance of one in a million.
type Key int64

func keyOf(scope, name string) Key {
	var digest xxhash.Digest
	digest.Reset()
	for _, part := range []string{scope, "\x00", name} {
		_, _ = digest.WriteString(part) // It cannot fail.
	}
	return Key(digest.Sum64()) //nolint:gosec // Only the bits matter.
}

// conversationKey leaves the agent out, as the board does.
func conversationKey(session string) Key { return keyOf("", session) }

// Store keeps the ledger.
type Store interface {
	Update(ctx context.Context, change func(Tx) error) error

	Stamps(ctx context.Context, pass deck.Pass) (map[Key]int64, error)
	Bookmark(ctx context.Context, pass deck.Pass, transcript Key) (Bookmark, error)
	Faults(ctx context.Context, pass deck.Pass) (transcripts int, faults []deck.Faults, err error)

	// Rollups gives sums by model, which are also kept apart by quarter hour and by conversation if asked.
	Rollups(ctx context.Context, filter Filter, byQuarter, byConversation bool, each func(Rollup)) error

	Conversations(ctx context.Context, keys []Key) ([]Conversation, error)
	CountConversations(ctx context.Context) (int, error)
	// Heads lists the conversations that have entries, in no order.
	Heads(ctx context.Context) ([]Head, error)
	// Recent lists the conversations that have entries, the most recent first. among, unless nil, narrows them.
	Recent(ctx context.Context, filter Filter, among []Key, offset, limit int) ([]Conversation, error)
	// Labelled finds the conversations whose label holds part, or whose id starts with idPrefix, if that is set.
	Labelled(ctx context.Context, part, idPrefix string) ([]Key, error)
	Passages(ctx context.Context, word words.Word) ([]Passage, error)
	// Said gives the prompts and replies of a passage in order, until each returns false.
	Said(ctx context.Context, passage Passage, each func(Entry) bool) error
	// SharedPrompts gives each other conversation that holds some of this one's prompts from a time on, with the time of the last.
	SharedPrompts(ctx context.Context, conversation Key, from time.Time) (map[Key]time.Time, error)
	// Position counts the entries before one that Said gave.
	Position(ctx context.Context, entry Entry) (int, error)
	Entries(ctx context.Context, conversation Key, offset, limit int, each func(Entry) bool) error
}

// Tx is a change to the store. Only one is open at a time.
type Tx interface {
	SaveBookmarks(pass deck.Pass, bookmarks []*Bookmark) error
	DropBookmarks(pass deck.Pass, transcripts []Key) error

	Conversations(keys []Key) ([]Conversation, error)
	SaveConversations([]*Conversation) error

	Responses(keys []Key) ([]Counted, error)
	// ResponsesAfter pages through all responses by their rows.
	ResponsesAfter(row int64, limit int) ([]Counted, error)
	SaveResponses([]*Counted) error
	AddRollups([]*Rollup) error
	// ResetRollups empties the rollups and reports true, unless they are at these prices already.
	ResetRollups(fingerprint string) (bool, error)

	SaveEntries([]*Entry) error
	CountEntries(conversation Key) (int, error)
	Said(passage Passage, each func(Entry) bool) error
	// TakePassages removes and returns a conversation's passages that overlap a span, and the one before if it is under full bytes.
	TakePassages(span Passage, full int) ([]Passage, error)
	SavePassages([]Indexed) error
}

// Filter chooses responses or conversations. A zero field chooses all.
type Filter struct {
	FromQuarter, ToQuarter int64 // the second is left out
	Agent, Project         string
	Conversation           Key
	Session                string // the same by its id
	// Pooled lets sums by conversation count all those of one project and agent under one of them.
	Pooled bool
}

// Bookmark says how far a pass has read a transcript.
type Bookmark struct {
	Transcript Key         `json:"-"`
	Stamp      int64       `json:"-"`
	Cursor     string      `json:"cursor"`
	Faults     deck.Faults `json:"faults,omitzero"`
}

// Counted is a response as it is stored, which is without its own and its session's ids.
type Counted struct {
	Key, Conversation Key
	Row               int64 // once it is stored
	deck.Response
}

const quarterHour = 15 * time.Minute

func quarterOf(at time.Time) int64 { return at.Unix() / int64(quarterHour.Seconds()) }

// Cell is the finest grain of a report.
type Cell struct {
	Quarter      int64
	Model        string
	Conversation Key
}

// Rollup sums responses.
type Rollup struct {
	Cell
	deck.Tokens
	Responses, Unpriced int64
	Cost                deck.Money
}

// Entry is an entry as it is stored.
type Entry struct {
	Key, Conversation Key
	Row               int64 // orders those of one millisecond
	deck.Entry
}

// Passage is a stretch of a conversation that is indexed as one, so that a search meets few hits for even the commonest word.
type Passage struct {
	Conversation Key
	First, Last  int64 // Unix milliseconds, both included
	Bytes        int
}

// Indexed is a passage with its terms, as words.Terms gives them.
type Indexed struct {
	Passage
	Terms string
}

// Conversation is all that is known of one.
type Conversation struct {
	Key         Key        `json:"-"`
	Machine     string     `json:"-"` // empty for this one
	ID          string     `json:"id"`
	Agent       string     `json:"agent"`
	Created     time.Time  `json:"created,omitzero"` // its oldest transcript
	Cwd         string     `json:"cwd,omitempty"`
	CwdIsGuess  bool       `json:"cwd_is_guess,omitempty"`
	Project     string     `json:"project,omitempty"`
	Branch      string     `json:"branch,omitempty"`
	Title       string     `json:"title,omitempty"`
	AutoTitle   string     `json:"auto_title,omitempty"`
	FirstPrompt string     `json:"first_prompt,omitempty"`
	PromptedAt  time.Time  `json:"prompted_at,omitzero"`
	StartedAt   time.Time  `json:"started_at,omitzero"`
	UpdatedAt   time.Time  `json:"updated_at,omitzero"`
	Entries     int        `json:"entries,omitempty"`
	AgentCost   deck.Money `json:"agent_cost,omitempty"`
}

// Label is what finds the conversation besides its text.
func (c *Conversation) Label() string {
	return words.Fold(c.view().Title + "\n" + c.AutoTitle + "\n" + c.Cwd + "\n" + c.Project + "\n" + c.Branch)
}

func (c *Conversation) view() deck.Conversation {
	return deck.Conversation{
		ID: c.ID, Agent: c.Agent, Title: cmp.Or(c.Title, c.AutoTitle, c.FirstPrompt), Cwd: c.Cwd, Project: c.Project, Branch: c.Branch,
		StartedAt: c.StartedAt, UpdatedAt: c.UpdatedAt, Entries: c.Entries, AgentCostUSD: c.AgentCost.USD(),
	}
}
