package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
	"deckd/drivers/agent/connect"
)

// scanWait lets a short scan end, so that the counts are whole, but keeps doctor from waiting out a long one.
const scanWait = 3 * time.Second

func (e *examination) index(ctx context.Context) {
	if !e.serving {
		return
	}
	waitCtx, cancel := context.WithTimeout(ctx, scanWait)
	defer cancel()
	status, err := cli.Call(waitCtx, e.env, ops.Index, ops.IndexQuery{Wait: true})
	if errors.Is(err, cli.ErrFrozen) {
		status, err = cli.Call(ctx, e.env, ops.Index, ops.IndexQuery{})
	}
	if err != nil {
		e.add(connect.Warning, "index_unknown", "deckd does not say how its index stands", "look for an error in `deckctl tree`, then "+runRestart, err.Error())
		return
	}
	counts := fmt.Sprintf("the index has %s from %s", deck.Count(status.Conversations, "conversation"), deck.Count(status.Transcripts, "transcript"))
	if _, progress := cli.Scanning(status); progress.Running {
		counts += fmt.Sprintf(" so far; a scan is at %d%%", 100*progress.Done/max(progress.Total, 1))
	}
	e.ok("index", counts)
	e.indexFaults(status.Faults)
}

// indexFaults warns only where usage may be missing.
func (e *examination) indexFaults(faults deck.Faults) {
	for _, fault := range []struct {
		code       string
		count      int
		cause, fix string
	}{
		{"index_unreadable", faults.Unreadable, "files or folders of the agents that could not be opened, whose usage may be missing", "let your user read them; deckd's log names them"},
		{"index_malformed", faults.Malformed, "damaged records that were skipped, whose usage may be missing", "nothing is needed unless the number grows; then report it with `deckctl doctor --json`"},
		{"index_torn", faults.Torn, "transcripts with a half-written last line, which is read once it is whole", ""},
		{"index_unknown_records", faults.Unknown, "records of an unknown type, which were skipped", ""},
		{"index_oversized", faults.Oversized, "oversized lines, whose usage counts and whose text is clipped", ""},
		{"index_invalid_text", faults.InvalidText, "lines with invalid UTF-8, which count with the bad bytes replaced", ""},
		{"index_rewritten", faults.Rewritten, "truncated or rewritten transcripts, which were read again", ""},
	} {
		level := connect.OK
		if fault.fix != "" {
			level = connect.Warning
		}
		if fault.count > 0 {
			e.add(level, fault.code, fmt.Sprintf("%s: %d", fault.cause, fault.count), fault.fix, "")
		}
	}
}
