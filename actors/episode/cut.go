package episode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// An episode's texts stay whole up to wholeBytes from its end, and short up to keptBytes. Before that, its blocks are only counted.
const (
	wholeBytes = 6 << 20
	keptBytes  = 10 << 20
	shortText  = 512
	blockBytes = 256 // what a block weighs besides its texts
	idLength   = 12
)

// turn is an exchange while it is gathered. Its blocks are the newest first.
type turn struct {
	deck.Exchange
	key   string
	dir   string
	calls int
	bytes int
	// worked means that the agent has done something in it, and expired that a text of it is gone with age.
	worked, expired bool
}

// span is the turns of one episode.
type span struct {
	turns []deck.Exchange
	key   string // of its first turn
	dir   string // where its turns ran, if the agent says
	calls int
	bytes int
	// boundary is empty for a session's last episode, whose end depends on the present.
	boundary        deck.Boundary
	onDuty, expired bool
}

func (s *span) start() time.Time { return s.turns[0].At }
func (s *span) end() time.Time   { return s.turns[len(s.turns)-1].EndedAt }

func (s *span) id(session string) string { return deck.Digest(session, s.key)[:idLength] }

// cutter makes episodes of a conversation, which it gets from the newest block on, and gives them in that order.
// A cut depends only on the turns on either side of it, so a reading may stop at any episode.
type cutter struct {
	// copiedThrough is the time of the last prompt that another session owns.
	copiedThrough time.Time
	onDuty        func(at time.Time) bool
	automatic     func(prompt *deck.Block) bool
	emit          func(*span) (more bool)

	clock   time.Time // for a block that has no time
	turn    turn
	span    *span // its turns are the newest first
	next    deck.Boundary
	stopped bool
}

// add reports whether it wants the blocks before this one.
func (c *cutter) add(block deck.Block) (more bool) {
	const firstYear, lastYear = 1971, 9000
	if year := block.At.Year(); year >= firstYear && year <= lastYear {
		c.clock = block.At.Truncate(time.Millisecond).UTC()
	}
	block.At = c.clock
	switch {
	case block.Kind == deck.UserBlock && !block.Steers:
		c.open(&block)
	case block.Kind != deck.NoticeBlock || block.Text == deck.StoppedNotice:
		c.turn.add(block)
	}
	return !c.stopped
}

func (t *turn) add(block deck.Block) {
	if block.At.After(t.EndedAt) {
		t.EndedAt = block.At
	}
	if t.Ending == "" {
		t.Ending = endingOf(&block)
	}
	t.key, t.At = block.ID, block.At
	if block.Kind == deck.NoticeBlock {
		t.Ending = stoppedUnlessReplied(t.Ending)
		return
	}
	if t.worked = t.worked || block.Kind != deck.UserBlock; block.Kind == deck.ThinkingBlock {
		return
	}
	if block.Kind == deck.ToolBlock {
		t.calls++
	}
	block.Media, block.Steers = nil, false
	if block.Fit(); shorten(&block, &t.bytes) {
		for _, text := range append(texts(&block), &block.ID, &block.Tool.Name, &block.Tool.Summary) {
			*text = strings.Clone(*text)
		}
		t.Blocks = append(t.Blocks, block)
	}
}

// endingOf says how a turn has ended whose last block this is.
func endingOf(block *deck.Block) deck.TurnEnding {
	switch {
	case block.Kind == deck.ErrorBlock:
		return deck.Aborted
	case block.Kind == deck.ReplyBlock && !block.Open:
		return deck.Replied
	case block.Kind == deck.NoticeBlock, block.Tool.Result == deck.NotRun:
		return deck.Stopped
	}
	return deck.Unfinished
}

// stoppedUnlessReplied allows for a call that is written down after the stop that ended it.
func stoppedUnlessReplied(ending deck.TurnEnding) deck.TurnEnding {
	if ending == deck.Unfinished {
		return deck.Stopped
	}
	return ending
}

func texts(block *deck.Block) []*string {
	return []*string{&block.Text, &block.Tool.Command, &block.Tool.Diff, &block.Tool.Input, &block.Tool.Output}
}

// shorten fits a block into what the later ones have left, and reports whether it is kept.
func shorten(block *deck.Block, used *int) bool {
	if *used > keptBytes {
		return false
	}
	short := *used > wholeBytes
	*used += blockBytes
	for _, text := range texts(block) {
		if short && len(*text) > shortText {
			*text, block.Tool.Clipped = deck.ClipMiddle(*text, shortText), block.Kind == deck.ToolBlock
		}
		*used += len(*text)
	}
	return true
}

// open ends the gathering of a turn at its prompt.
func (c *cutter) open(prompt *deck.Block) {
	switch command, _, _ := strings.Cut(prompt.Text, " "); {
	case !prompt.At.After(c.copiedThrough) && !c.copiedThrough.IsZero():
		c.flush()
		c.stopped = true
	case command == "/clear":
		c.cut(deck.AtClear)
	case c.turn.worked || !strings.HasPrefix(command, "/") && !strings.HasPrefix(command, "!"):
		t := &c.turn
		t.key, t.At, t.Prompt, t.Automatic = prompt.ID, prompt.At, strings.Clone(deck.Clip(prompt.Text, deck.EntryLimit)), c.automatic(prompt)
		t.dir = strings.Clone(prompt.Dir)
		c.join(t)
	}
	c.turn = turn{}
}

// unprompted makes a turn of work that no prompt precedes.
func (c *cutter) unprompted() {
	t := c.turn
	if c.turn = (turn{}); t.worked && !c.stopped && t.At.After(c.copiedThrough) {
		t.Automatic = true
		c.join(&t)
	}
}

// cut ends the episode before this point, whatever the gap.
func (c *cutter) cut(boundary deck.Boundary) {
	c.unprompted()
	if c.span != nil || boundary == deck.AtClear {
		c.next = boundary
	}
}

func (c *cutter) join(t *turn) {
	if t.EndedAt.Before(t.At) {
		t.EndedAt = t.At
	}
	if t.Ending == "" {
		t.Ending = deck.Unfinished
	}
	onDuty := c.onDuty(t.At)
	if boundary := c.boundary(t, onDuty); c.span == nil || boundary != "" {
		c.flush()
		c.span = &span{boundary: boundary, onDuty: onDuty}
	}
	c.next = ""
	s := c.span
	if last := len(s.turns) - 1; last >= 0 && s.bytes > wholeBytes { // Only now, since the first prompt stays whole.
		s.turns[last].Prompt = deck.ClipMiddle(s.turns[last].Prompt, shortText)
	}
	kept := make([]deck.Block, 0, len(t.Blocks))
	for _, block := range t.Blocks {
		if shorten(&block, &s.bytes) {
			kept = append(kept, block)
		}
	}
	slices.Reverse(kept)
	t.Blocks = slices.Clip(kept)
	if len(kept) == 0 {
		t.Blocks = []deck.Block{}
	}
	s.turns, s.key, s.expired = append(s.turns, t.Exchange), strings.Clone(t.key), s.expired || t.expired
	s.calls, s.bytes, s.dir = s.calls+t.calls, s.bytes+len(t.Prompt), cmp.Or(t.dir, s.dir)
}

// boundary says what lies between a turn and the episode after it, if anything does.
func (c *cutter) boundary(t *turn, onDuty bool) deck.Boundary {
	if c.span == nil {
		return c.next
	}
	switch gap := c.span.turns[len(c.span.turns)-1].At.Sub(t.EndedAt); {
	case onDuty && c.span.onDuty:
		return ""
	case onDuty || c.span.onDuty:
		return deck.AtTaskEnd
	case gap >= deck.EpisodeGap && c.next == "":
		return deck.AtIdleGap
	case t.dir != c.span.dir && t.dir != "" && c.span.dir != "": // An allow-list of projects needs an episode to have only one.
		return cmp.Or(c.next, deck.AtSessionEnd)
	}
	return c.next
}

func (c *cutter) flush() {
	s := c.span
	if c.span = nil; s == nil || c.stopped {
		return
	}
	slices.Reverse(s.turns)
	for i := range s.turns {
		s.turns[i].N = i + 1
	}
	c.stopped = !c.emit(s)
}

// finish gives what is left at the conversation's start.
func (c *cutter) finish() {
	c.unprompted()
	c.flush()
}
