package codex

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// maxStretches ends a loop of rollouts that name each other.
const maxStretches = 4096

// stretch is the part of a rollout that belongs to a conversation. A fork or a rewind copies nothing:
// it begins a new rollout, which names the one that it continues and where that ends.
type stretch struct {
	path string
	head recordPayload
	// end and ordinal are those of the first record past it, or zero in the newest rollout.
	end, ordinal int64
}

// rolloutID is the thread's own id, unless the thread was rewound.
func rolloutID(path string) string {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	return stem[max(0, len(stem)-threadIDLength):]
}

// findNewest returns the newest rollout with an id in its name. One that a rewind has made lies in the folder of a later day.
func (h home) findNewest(id string, wanted func(name string) bool) (newest string) {
	var look func(folder string, depth int)
	since := slices.Concat(h.rolloutFolders(id), []string{""})[0]
	look = func(folder string, depth int) {
		entries, _ := os.ReadDir(folder) // No folder, no rollout.
		for _, entry := range entries {
			name := entry.Name()
			if strings.Contains(name, id) && strings.HasSuffix(strings.TrimSuffix(name, ".zst"), ".jsonl") && wanted(name) {
				if newest == "" || rolloutID(name) > rolloutID(newest) {
					newest = filepath.Join(folder, name)
				}
			} else if path := folder + string(filepath.Separator); depth > 0 && (path+name >= since || strings.HasPrefix(since, path+name)) {
				look(path+name, depth-1)
			}
		}
	}
	const dayDepth = 3
	if look(h.path("sessions"), dayDepth); newest == "" {
		look(h.path("archived_sessions"), 0)
	}
	return newest
}

// stretches yields those of a conversation, the newest first.
func (h home) stretches(past deck.Past) func(func(*stretch) bool) {
	return func(yield func(*stretch) bool) {
		s := &stretch{path: cmp.Or(h.findNewest(past.Session, func(name string) bool { return threadOf(name) == past.Session }), past.Transcript)}
		for i := 0; s.path != "" && i < maxStretches; i++ {
			s.head, _ = readHead(s.path) // Without one, it is read as far as it goes.
			base := s.head.Base
			if !yield(s) || !deck.ValidID(base.Thread) {
				return
			}
			s = &stretch{path: h.findNewest(base.Thread, func(name string) bool { return rolloutID(name) == base.Thread }), end: base.Offset, ordinal: base.Ordinal}
		}
	}
}

// backward gives use the records that may show something, newest first, until it reports false.
func (s *stretch) backward(ctx context.Context, before int64, use func(r *storedRecord, offset int64) bool) error {
	take := func(line []byte, offset int64) error {
		if s.head.HistoryMode == paginated && !jsonl.Holds(line, "item_completed") && !jsonl.Holds(line, turnComplete) && !jsonl.Holds(line, turnAborted) &&
			!jsonl.Holds(line, "turn_context") {
			return nil
		}
		r := new(storedRecord)
		if jsonl.Decode(line, r) != nil {
			*r = storedRecord{}
			if err := jsonl.Tolerant(line, r); err != nil {
				return err
			}
		}
		if r.line = line; (s.ordinal == 0 || r.Ordinal < s.ordinal) && !use(r, offset) {
			return jsonl.ErrEnough
		}
		return nil
	}
	err := jsonl.Backward(ctx, s.path, cmp.Or(before, s.end), take)
	if before == 0 && deck.CodeOf(err) == deck.Invalid { // It was rewritten, so only the ordinals hold.
		err = jsonl.Backward(ctx, s.path, 0, take)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Read implements deck.Chatter. A cursor is a rollout's id and an offset in it.
func (c *chatter) Read(ctx context.Context, past deck.Past, before string, limit int) (page deck.Thread, err error) {
	sought, digits, _ := strings.Cut(before, ":")
	offset, _ := strconv.ParseInt(digits, 10, 64) // Anything else is refused with zero.
	if before != "" && (sought == "" || offset <= 0) {
		return page, jsonl.BadCursor()
	}
	for s := range c.home.stretches(past) {
		if sought != "" && sought != rolloutID(s.path) {
			continue
		}
		reader, last := storedReader{home: c.home, cwd: cmp.Or(past.Dir, s.head.Cwd), legacy: s.head.HistoryMode != paginated}, int64(0)
		err = s.backward(ctx, offset, func(r *storedRecord, at int64) bool {
			if len(page.Blocks) >= max(limit, 1) && at != last && last > 0 && reader.settled() {
				page.Before = rolloutID(s.path) + ":" + strconv.FormatInt(last, 10)
				return false
			}
			if block, shown := reader.block(r); shown {
				page.Blocks, last = append(page.Blocks, block), at
			}
			return true
		})
		if sought, offset = "", 0; err != nil || page.Before != "" {
			break
		}
	}
	if sought != "" {
		return page, jsonl.BadCursor()
	}
	slices.Reverse(page.Blocks)
	return page, err
}

// Reread implements deck.Rereader.
func (c *chatter) Reread(ctx context.Context, past deck.Past, each func(deck.Block) bool) (err error) {
	// A block waits for the one before it, which tells whether it began its turn.
	var held deck.Block
	turn, more := "", true
	for s := range c.home.stretches(past) {
		if s.ordinal+s.end > 0 && threadOf(s.path) != past.Session {
			break
		}
		reader := storedReader{home: c.home, cwd: cmp.Or(past.Dir, s.head.Cwd), legacy: s.head.HistoryMode != paginated}
		err = s.backward(ctx, 0, func(r *storedRecord, _ int64) bool {
			if r.Type == "turn_context" {
				var setting struct{ Payload struct{ Cwd string } }
				_ = jsonl.Decode(r.line, &setting) // Without a folder, the turn has its session's.
				held.Dir = strings.Clone(setting.Payload.Cwd)
			} else if block, shown := reader.block(r); shown {
				held.Steers = turn != "" && turn == r.Payload.Turn && block.Kind != deck.NoticeBlock
				more = held.Kind == "" || each(held)
				held, turn = block, r.Payload.Turn
			}
			return more
		})
		if err != nil || !more {
			return err
		}
	}
	if held.Kind != "" {
		each(held)
	}
	return nil
}

// turnOf finds the turn that a user block is in.
func (h home) turnOf(ctx context.Context, session, block string) (turn string, err error) {
	found := false
	for s := range h.stretches(deck.Past{Session: session}) {
		reader := storedReader{home: h, legacy: s.head.HistoryMode != paginated}
		err = s.backward(ctx, 0, func(r *storedRecord, _ int64) bool {
			if shown, _ := reader.block(r); shown.Kind == deck.UserBlock && shown.ID == block {
				found = true
			}
			if found { // In the old form only the record of its start names it.
				turn = r.Payload.Turn
			}
			return turn == ""
		})
		switch {
		case err != nil || turn != "":
			return turn, err
		case found:
			return "", deck.Errorf(deck.Conflict, "the Codex that wrote this message did not mark its turns; fork the whole conversation")
		}
	}
	return "", deck.Errorf(deck.NotFound, "the conversation has no such message")
}
