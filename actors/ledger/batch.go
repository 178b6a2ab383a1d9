package ledger

import (
	"cmp"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	// batchBytes is how much a scan gathers before it hands it on; rowBytes is what a record weighs besides its text.
	batchBytes = 256 << 10
	rowBytes   = 200
	// maxTokens is beyond any response, and keeps the sums of a damaged record within range.
	maxTokens = 1 << 32
	// maxCost, $10,000, does the same for a response's cost. One beyond it is not believed.
	maxCost = deck.Money(1e13)
)

// batch is part of what a scan of one transcript has found. The last one holds the bookmark.
type batch struct {
	conversations map[Key]*Conversation
	responses     []Counted
	entries       []Entry
	bookmark      *Bookmark
	bytes         int64
}

// sink is the deck.Sink of one scan. It copies every text, since an archive's strings may share a long line.
type sink struct {
	*batch
	agent   string
	scan    *deck.Scan
	hand    func(*batch)
	advance func(int64)
	model   string
	current *Conversation
}

func (s *sink) Advance(bytes int64) { s.advance(bytes) }

// conversation makes room for a record, and returns the batch's news of its session.
func (s *sink) conversation(session string, bytes int) *Conversation {
	if s.bytes >= batchBytes {
		s.hand(s.batch)
		s.batch, s.current = new(batch), nil
	}
	s.bytes += int64(rowBytes + bytes)
	if s.current != nil && s.current.ID == session {
		return s.current
	}
	if s.conversations == nil {
		s.conversations = map[Key]*Conversation{}
	}
	session = storable(session, deck.NameLimit)
	key := conversationKey(session)
	if s.conversations[key] == nil {
		s.conversations[key] = &Conversation{Key: key, ID: session, Agent: s.agent, Created: s.scan.Created.UTC()}
	}
	s.current = s.conversations[key]
	return s.current
}

func (s *sink) Count(r deck.Response) {
	for _, count := range []*int64{&r.Input, &r.Output, &r.CacheWrite, &r.CacheRead, &r.WebSearches} {
		*count = min(max(*count, 0), maxTokens)
	}
	if r.CacheWriteHour = min(max(r.CacheWriteHour, 0), r.CacheWrite); !believable(r.OwnCost) {
		r.OwnCost = 0
	}
	if r.Sum() == 0 && r.OwnCost == 0 {
		return
	}
	if r.Model != s.model || s.model == "" {
		s.model = cmp.Or(storable(deck.Line(r.Model, deck.NameLimit), deck.NameLimit), "unknown")
	}
	conversation := s.conversation(r.Session, 0)
	counted := Counted{Key: keyOf(s.agent, r.ID), Conversation: conversation.Key, Response: r}
	counted.ID, counted.Session, counted.At, counted.Model, counted.Tier = "", "", storedTime(r.At), s.model, storable(r.Tier, deck.NameLimit)
	conversation.span(counted.At)
	// The rows of one response follow one another, so most repeats end here.
	if last := len(s.responses) - 1; last < 0 || s.responses[last].Key != counted.Key || s.responses[last].Conversation != counted.Conversation {
		s.responses = append(s.responses, counted)
	} else if s.bytes -= rowBytes; counted.outranks(&s.responses[last], nil) {
		s.responses[last] = counted
	}
}

func believable(cost deck.Money) bool { return 0 <= cost && cost <= maxCost }

func (s *sink) Keep(session string, e deck.Entry) {
	if strings.TrimSpace(e.Text) == "" && e.Tool == "" {
		return
	}
	e.Text, e.Tool, e.At = storable(e.Text, deck.EntryLimit), storable(e.Tool, deck.NameLimit), storedTime(e.At)
	conversation, key := s.conversation(session, len(e.Text)), keyOf(s.agent, e.ID)
	conversation.span(e.At)
	if e.Role == deck.UserRole && !e.Subagent && sooner(e.At, conversation.PromptedAt) {
		conversation.FirstPrompt, conversation.PromptedAt = deck.Line(e.Text, deck.NameLimit), e.At
	}
	e.ID = ""
	s.entries = append(s.entries, Entry{Key: key, Conversation: conversation.Key, Entry: e})
}

func (s *sink) Describe(session string, about deck.About) {
	line := func(text string) string { return storable(deck.Line(text, deck.NameLimit), deck.NameLimit) }
	known := s.conversation(session, 0)
	known.learn(&Conversation{
		Key: known.Key, ID: known.ID, Cwd: storable(cmp.Or(about.Cwd, about.SubagentCwd), deck.PathLimit), CwdIsGuess: about.Cwd == "",
		Branch: line(about.Branch), Title: line(about.Title), AutoTitle: line(about.AutoTitle), AgentCost: max(about.AgentCost, 0),
	})
}

// storable returns a clipped copy of text that both databases take.
func storable(text string, limit int) string {
	return strings.Clone(deck.Clip(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\ufffd"), "\ufffd"), limit))
}

// storedTime is in milliseconds, and within the years that JSON can write in any time zone.
func storedTime(at time.Time) time.Time {
	const year9999 = 253370764800000
	return time.UnixMilli(min(max(at.UnixMilli(), 0), year9999)).UTC()
}
