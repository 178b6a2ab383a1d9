package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/safefile"
)

// threadCopy is deckd's copy of a conversation, since the protocol shows one only by starting the agent.
// It is a file of JSON lines, beside one with the agent's own id.
type threadCopy struct{ session, path string }

type copyLine struct {
	deck.Block
	// Again marks a later state of a block, whose first line has its place.
	Again bool `json:"again,omitempty"`
}

func (c *Chatter) copyOf(session string) threadCopy {
	return threadCopy{session, filepath.Join(c.Paths.Threads(), deck.Digest(session)+".jsonl")}
}

func (t threadCopy) idFile() string { return t.path + ".id" }

func (t threadCopy) exists() bool { return safefile.Exists(t.idFile()) }

func (t threadCopy) unused() bool { return t.exists() && !safefile.Exists(t.path) }

func (t threadCopy) native() sdk.SessionId {
	own, _ := os.ReadFile(t.idFile()) // A conversation from elsewhere has the agent's id already.
	return sdk.SessionId(cmp.Or(string(own), t.session))
}

func (t threadCopy) create(native sdk.SessionId) error {
	if t.exists() && t.native() == native {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(t.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(t.idFile(), []byte(native), 0o600)
}

func (t threadCopy) add(block deck.Block, first bool) error {
	block.Media = slices.DeleteFunc(slices.Clone(block.Media), func(m deck.Media) bool { return m.Path == "" })
	line, err := json.Marshal(copyLine{block, !first})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(t.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// page ends only where no block has lines on both sides.
func (t threadCopy) page(ctx context.Context, before string, limit int) (page deck.Thread, _ error) {
	from, err := strconv.ParseInt(cmp.Or(before, "0"), 10, 64)
	if err != nil || from < 0 {
		return page, jsonl.BadCursor()
	}
	latest := map[string]deck.Block{}
	err = jsonl.Backward(ctx, t.path, from, func(text []byte, offset int64) error {
		var line copyLine
		if err := json.Unmarshal(text, &line); err != nil {
			return err
		}
		if _, known := latest[line.ID]; !known {
			latest[line.ID] = line.Block
		}
		if block := latest[line.ID]; !line.Again {
			delete(latest, line.ID)
			if block.Text != "" || block.Kind == deck.ToolBlock || len(block.Media) > 0 {
				page.Blocks = append(page.Blocks, block)
			}
		}
		if len(page.Blocks) >= limit && len(latest) == 0 && offset > 0 {
			page.Before = strconv.FormatInt(offset, 10)
			return jsonl.ErrEnough
		}
		return nil
	})
	slices.Reverse(page.Blocks)
	return page, err
}

func (t threadCopy) prompts(ctx context.Context) (count int, last string) {
	_ = jsonl.Backward(ctx, t.path, 0, func(text []byte, _ int64) error { // A copy that is missing has none.
		var line copyLine
		if json.Unmarshal(text, &line) == nil && line.Kind == deck.UserBlock {
			if count++; count == 1 {
				last = line.Text
			}
		}
		return nil
	})
	return count, last
}
