package codex

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// endedTurns is how many turns a thread remembers, to know the notifications that a replay has overtaken.
const endedTurns = 2 * missedTurns

// turn is the one that a thread is in.
type turn struct {
	id, reply string
	prompted  bool
	// interrupted means that deckd has stopped it.
	interrupted bool
	// patches are the file changes in progress, since the request for one does not repeat it.
	patches map[string][]appserver.Change
	// commands are those that it has started, by item.
	commands map[string]bool
}

// replay tells of the turns that deckd may have missed. What it had heard already counts once, by name.
func (t *thread) replay(page appserver.TurnPage) {
	reads := t.failedReads + 1
	t.failedReads = 0
	for i, past := range slices.Backward(page.Data) {
		if slices.Contains(t.ended, past.ID) {
			continue
		}
		running := past.Status == appserver.InProgress && i == 0
		// A turn is listed as over, but without a time of completion, just before its thread turns active and until its end is on disk.
		unfinished := i == 0 && !running && past.CompletedAt == 0 && past.StartedAt >= t.since.Unix() && !t.status.Active()
		if unfinished && reads < rereads { // No further status would tell of that end.
			t.failedReads = reads
			t.agenda.Add(t.id, rereadEvery)
		}
		if !running && past.CompletedAt < t.since.Unix() && (!unfinished || len(past.Items) == 0) {
			continue
		}
		t.begin(past.ID, time.Unix(past.StartedAt, 0))
		for _, item := range past.Items {
			// The status tells of a call, and the time of any other item.
			t.item(&item, item.Status != appserver.InProgress && (item.Status != "" || item.CompletedAtMs != 0 || !running), running)
		}
		if !running && t.failedReads == 0 {
			t.conclude(&past, time.Unix(past.CompletedAt, 0))
		}
	}
}

func (t *thread) begin(id string, at time.Time) {
	if t.turn != nil && t.turn.id == id {
		return
	}
	t.turn = &turn{id: id, patches: map[string][]appserver.Change{}, commands: map[string]bool{}}
	if t.subagent != nil {
		t.tell(id+" began", deck.Event{Kind: deck.KindSubagentStart, At: at})
	} else if at.IsZero() || t.status.Active() {
		t.tell("", deck.Event{Kind: deck.KindStatus, Status: deck.Working, At: at})
	}
}

func (t *thread) item(item *appserver.Item, done, running bool) {
	name := t.turn.id + " " + item.ID
	started, completed := time.UnixMilli(item.StartedAtMs), time.UnixMilli(item.CompletedAtMs)
	switch item.Type {
	case "userMessage":
		t.prompted(name, item)
	case "agentMessage", "plan":
		if len(item.Questions) > 0 && running {
			t.askAsync(item)
		} else if item.Text != "" {
			t.turn.reply = item.Text
		}
	case "contextCompaction":
		if t.isSession() {
			if t.tell(name, deck.Event{Kind: deck.KindCompactStart, At: started}); done {
				t.tell(name+" done", deck.Event{Kind: deck.KindCompactEnd, At: completed})
			}
		}
	default:
		call, known := itemCall(item, t.cwd)
		if !known {
			t.Problems.Report(unknownRecord, "item", deck.Line(item.Type, deck.NameLimit))
		}
		if call == nil {
			return
		}
		t.tell(name, deck.Event{Kind: deck.KindToolStart, Call: call, At: started})
		if item.Type == "commandExecution" {
			t.turn.commands[item.ID] = true
		}
		if delete(t.turn.patches, item.ID); done {
			t.tell(name+" done", deck.Event{Kind: deck.KindToolEnd, Call: ended(*call, item.Status, item.DurationMs), At: completed})
		} else if item.Changes != nil {
			t.turn.patches[item.ID] = item.Changes
		}
	}
}

func (t *thread) prompted(name string, item *appserver.Item) {
	text := promptText(item.Content)
	t.turn.prompted = true
	t.receipts.confirm(t.id, item.ClientID, nil)
	if answered := answeredQuestions(text); len(answered) > 0 {
		for _, question := range answered {
			if a := t.asks[question]; a != nil && item.ClientID != asidePrefix+a.id {
				a.overtaken = true
			}
			t.resolved(question, time.Time{})
		}
	} else if t.isSession() && !strings.HasPrefix(item.ClientID, asidePrefix) {
		t.tell(name, deck.Event{Kind: deck.KindPrompt, Text: text, Key: t.turn.id, At: time.UnixMilli(item.StartedAtMs)})
	}
}

func promptText(content []appserver.Input) string {
	var parts []string
	for _, part := range content {
		parts = append(parts, cmp.Or(part.Text, "["+part.Type+"]"))
	}
	return strings.Join(parts, "\n")
}

func (t *thread) conclude(past *appserver.Turn, at time.Time) {
	event := finished(t.turn.prompted, t.turn.reply)
	switch {
	case t.subagent != nil:
		event = subagentEnded(t.subagent, cmp.Or(past.Error.Message, t.turn.reply))
	case past.Status == "failed":
		event = deck.Event{Kind: deck.KindError, Text: past.Error.Message}
	case past.Status != "completed":
		event = deck.Event{Kind: deck.KindInterrupt}
	}
	event.At = at
	t.tell(past.ID+" ended", event)
	untaken := "Codex ended the turn without taking the message; one of your hooks may have blocked it"
	if past.Status != "completed" {
		untaken = "the turn was stopped or failed before Codex took the message"
	}
	t.receipts.confirm(t.id, past.ID, deck.Errorf(deck.Conflict, "%s", untaken))
	t.turn, t.ended = nil, append(t.ended[max(0, len(t.ended)+1-endedTurns):], past.ID)
	clear(t.asks)
}

// finished ends a turn that went well. One with neither prompt nor reply, such as a compaction, is no news.
func finished(prompted bool, reply string) deck.Event {
	if !prompted && reply == "" {
		return deck.Event{Kind: deck.KindStatus, Status: deck.Idle}
	}
	return replied(reply)
}

// replied leaves the session's subagents at work, since Codex does not say which are.
func replied(text string) deck.Event {
	return deck.Event{Kind: deck.KindReply, Text: text, Status: deck.Working}
}

// subagentEnded can end the parent's turn too, since Codex does not wake a parent that has replied.
func subagentEnded(who *deck.Subagent, text string) deck.Event {
	return deck.Event{Kind: deck.KindSubagentEnd, Subagent: who, Text: text, Status: deck.Idle}
}

func subagent(id, name string) *deck.Subagent {
	return &deck.Subagent{ID: deck.Clip(id, deck.NameLimit), Name: deck.Line(cmp.Or(name, "subagent"), deck.NameLimit/2)}
}
