package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// stored is a transcript's record, with its place in the tree.
type stored struct {
	said
	Parent     json.RawMessage `json:"parentUuid"`
	Before     string          `json:"logicalParentUuid"` // of a compaction, which has no parent
	Sidechain  bool            `json:"isSidechain"`
	Compaction struct {
		Trigger string `json:"trigger"`
	} `json:"compactMetadata"`
	// Of a result, if the call ran with another input than the transcript has.
	Executed struct {
		Sources []string `json:"sources"`
	} `json:"executedInput"`
}

// position is a place in a transcript from which to go on backwards.
type position struct {
	offset int64
	seeks  string // the record at which the branch goes on; those on the way there were abandoned
}

func (p position) cursor() string { return strconv.FormatInt(p.offset, 10) + "." + p.seeks }

func parseCursor(cursor string) (p position, err error) {
	if cursor == "" {
		return p, nil
	}
	number, seeks, found := strings.Cut(cursor, ".")
	if p.offset, err = strconv.ParseInt(number, 10, 64); err != nil || !found || p.offset <= 0 || seeks != "" && !deck.ValidID(seeks) {
		return p, jsonl.BadCursor()
	}
	p.seeks = seeks
	return p, nil
}

// walk visits the branch that Claude Code would resume, newest first, while visit returns true.
//
// A transcript is a tree, but within a turn its branches are only parallel calls, which all count. So the walk follows
// the file, and the parents only from a prompt back to the turn before it, which is where a rewind leaves a gap.
func walk(ctx context.Context, path string, at position, visit func(*stored, []deck.Block, position) bool) error {
	for {
		done := false
		err := jsonl.Backward(ctx, path, at.offset, func(line []byte, offset int64) error {
			if at.seeks != "" && !bytes.Contains(line, []byte(at.seeks)) {
				return nil
			}
			var r stored
			if err := jsonl.Decode(line, &r); err != nil || r.Sidechain || at.seeks != "" && r.UUID != at.seeks {
				return err
			}
			blocks, first := r.blocks(), false
			between := at.seeks != "" && r.Type != "assistant" && !r.returns()
			switch at = (position{offset: offset}); {
			case r.Subtype == compactBoundary:
				at.seeks = r.Before
			case between || r.opens(blocks):
				_ = json.Unmarshal(r.Parent, &at.seeks) // Without one, the file's order holds.
				first = string(r.Parent) == "null"
			}
			if !deck.ValidID(at.seeks) {
				at.seeks = ""
			}
			if done = !visit(&r, blocks, at) || first; done {
				return jsonl.ErrEnough
			}
			return nil
		})
		if err != nil || done || at.seeks == "" || at.offset == 0 {
			return err
		}
		at.seeks = "" // The parent was torn or never written, so what precedes its child is the best guess.
	}
}

// opens reports whether the step, which shows as the blocks, begins an exchange.
func (s *said) opens(blocks []deck.Block) bool {
	return len(blocks) > 0 && blocks[0].Kind == deck.UserBlock && !s.steers()
}

// transcript returns "" for a conversation that has had no prompt.
func (c *chatter) transcript(past deck.Past) string {
	switch {
	case !deck.ValidID(past.Session):
		return ""
	case filepath.Base(past.Transcript) == past.Session+".jsonl" && isFile(past.Transcript):
		return past.Transcript
	}
	if usual := filepath.Join(c.home, "projects", projectFolder(past.Dir), past.Session+".jsonl"); past.Dir != "" && isFile(usual) {
		return usual
	}
	return findTranscript(c.home, past.Session)
}

// Read implements deck.Chatter.
func (c *chatter) Read(ctx context.Context, past deck.Past, before string, limit int) (deck.Thread, error) {
	from, err := parseCursor(before)
	path := c.transcript(past)
	if err != nil || path == "" {
		return deck.Thread{}, err
	}
	p := page{limit: max(limit, 1), newest: before == "", results: map[string]returned{}, known: map[string]bool{}}
	if err := walk(ctx, path, from, p.add); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return deck.Thread{}, err
	}
	slices.Reverse(p.Blocks)
	return p.Thread, nil
}

// Reread implements deck.Rereader.
func (c *chatter) Reread(ctx context.Context, past deck.Past, each func(deck.Block) bool) error {
	path := c.transcript(past)
	if path == "" {
		return nil
	}
	p := page{limit: math.MaxInt32, newest: true, results: map[string]returned{}, known: map[string]bool{}}
	err := walk(ctx, path, position{}, func(r *stored, blocks []deck.Block, at position) bool {
		p.Blocks = p.Blocks[:0]
		p.add(r, blocks, at)
		return !slices.ContainsFunc(p.Blocks, func(block deck.Block) bool {
			block.Steers, block.Dir = r.steers(), r.Cwd
			return !each(block)
		})
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// page gathers blocks, newest first.
type page struct {
	deck.Thread
	limit   int
	newest  bool // no later turn follows
	results map[string]returned
	known   map[string]bool
	cut     position // where the page can end, once it is full
}

// maxParallel is how far a page grows to keep calls with their results.
const maxParallel = 64

func (p *page) add(r *stored, blocks []deck.Block, at position) (more bool) {
	if p.cut.offset > at.offset && len(blocks) > 0 {
		p.Before = p.cut.cursor()
		return false
	}
	for _, one := range r.Message.Content {
		if one.Type == "tool_result" {
			p.results[one.ToolUseID] = returned{part: one, denied: r.Denial != "", edited: len(r.Executed.Sources) > 0, outcome: r.Outcome}
		}
	}
	for _, block := range slices.Backward(blocks) {
		if block.ID = cmp.Or(block.ID, strconv.FormatInt(at.offset, 10)); p.known[block.ID] {
			continue
		}
		if block.Kind == deck.ToolBlock {
			p.finish(&block)
		}
		p.known[strings.Clone(block.ID)], p.Blocks = true, append(p.Blocks, block)
	}
	if r.opens(blocks) {
		p.newest = false
		clear(p.results)
	}
	if len(blocks) > 0 && len(p.Blocks) >= p.limit && (len(p.results) == 0 || len(p.Blocks) >= p.limit+maxParallel) {
		p.cut = at
	}
	return true
}

func (p *page) finish(block *deck.Block) {
	block.Open = p.newest
	if result, known := p.results[block.ID]; known {
		result.finish(block)
		delete(p.results, block.ID)
	}
}
