package claude

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// Fork implements deck.Chatter. It writes the copy itself, since Claude Code's own fork has no file until its first prompt.
// As in that, the records keep their ids, by which their responses count once.
func (c *chatter) Fork(ctx context.Context, launch deck.ChatLaunch, block string) (string, error) {
	session, path := uuid.NewString(), c.transcript(deck.Past{Session: launch.Session})
	last, found := int64(-1), false
	if path != "" {
		err := walk(ctx, path, position{}, func(r *stored, blocks []deck.Block, at position) bool {
			if last < 0 && r.UUID != "" {
				last = at.offset
			}
			found = block == "" && last >= 0 || len(blocks) > 0 && blocks[0].Kind == deck.UserBlock && blocks[0].ID == block
			if !found && (r.opens(blocks) || r.Compaction.Trigger == "manual") { // Its boundary is written ahead of /compact.
				last = -1
			}
			return !found
		})
		if err != nil {
			return "", err
		}
	}
	switch {
	case found:
		return session, copyConversation(path, last, launch.Session, session)
	case block == "":
		return session, nil
	}
	return "", deck.Errorf(deck.NotFound, "the conversation has no prompt %q", deck.Line(block, deck.NameLimit))
}

// inherited are the records that a fork takes along. The others, such as titles, costs and the queue, are a session's own.
var inherited = []string{"user", "assistant", "system", "attachment", "progress", "content-replacement", "call-started"}

// copyConversation copies a transcript through the line at an offset.
func copyConversation(path string, last int64, from, to string) error {
	source, _, err := watch.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	draft, err := os.CreateTemp(filepath.Dir(path), ".fork-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	lines, copied := bufio.NewReader(source), bufio.NewWriter(draft)
	for offset := int64(0); offset <= last && err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		offset += int64(len(line))
		var record head
		if jsonl.Decode(line, &record) != nil || slices.Contains(inherited, record.Type) {
			// Within a string, the quotes would be escaped.
			line = bytes.ReplaceAll(line, []byte(`"sessionId":"`+from+`"`), []byte(`"sessionId":"`+to+`"`))
			_, _ = copied.Write(append(bytes.TrimSuffix(line, []byte("\n")), '\n')) // Flush tells.
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err := errors.Join(err, copied.Flush(), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(filepath.Dir(path), to+".jsonl"))
}
