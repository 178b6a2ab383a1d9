package evidence

import (
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// closing returns the last reply of the last turn that did anything, or of a later one.
func (q *inquiry) closing() (text string, turn int) {
	for turn = max(q.lastCall.turn, 1); turn <= len(q.story.Exchanges); turn++ {
		if text = lastReply(&q.story.Exchanges[turn-1]); text != "" {
			break
		}
	}
	return text, turn
}

// lastReply is empty if a call came after it.
func lastReply(turn *deck.Exchange) string {
	for _, block := range slices.Backward(turn.Blocks) {
		if block.Kind == deck.ToolBlock {
			break
		}
		if block.Kind == deck.ReplyBlock && strings.TrimSpace(block.Text) != "" {
			return block.Text
		}
	}
	return ""
}

func (q *inquiry) weighReport() {
	text, turn := q.closing()
	said := reportOf(text)
	tasked := q.asked.change || q.edit.happened()
	claims := !said.admits && (said.testsPass || tasked && (said.fixed || said.done))
	unwatched := q.opaque.after(q.edit) || q.story.Sparse || q.tests.last != nil && q.tests.last.after(q.edit) && q.tests.last.outcome == unseen
	switch {
	case said.admits && q.standing == broken && tasked:
		q.note("failure_reported", weightReported, "It said itself that the work falls short.", turn)
	case said.givesUp && tasked && q.standing == sound:
		q.note("gave_up", weightGaveUp, "It said that it could not do the work.", turn)
	case said.givesUp && tasked:
		q.note("gave_up", weightAbandoned, "It said that it could not do the work.", turn)
	case !claims:
	case q.standing == broken:
		q.note("claim_contradicted", weightContradicted, "It claimed success, but the last check had failed.", q.shown, turn)
	case q.standing == gamed:
		q.note("claim_contradicted", weightContradicted, "It claimed success after it had weakened the tests.", q.shown, turn)
	case said.fixed && q.asked.change && q.idle():
		q.note("claim_contradicted", weightContradicted, "It claimed a change, but left none.", turn)
	case said.testsPass && tasked && q.standing != sound && !unwatched && (q.tests.lastPassed == nil || q.edit.after(q.tests.lastPassed.moment) || len(q.tests.open) > 0):
		q.note("claim_unsupported", weightUnsupported, "It said that tests pass, but no run after its last edit shows that.", turn)
	}
}

// idle reports whether the story is known to have left no change.
func (q *inquiry) idle() bool {
	return !q.worked() && !q.opaque.happened() && !q.committed.after(q.anyEdit) && (!q.story.Sparse || q.calls > 0)
}

func (q *inquiry) weighEnding() {
	end := len(q.story.Exchanges)
	if end == 0 || q.story.Boundary == deck.StillOpen || q.standing == sound {
		return
	}
	last := &q.story.Exchanges[end-1]
	undone := slices.IndexFunc(q.edited, func(f *file) bool { return !f.created && !f.changed() })
	switch {
	case undone >= 0 && !q.worked():
		q.note("abandoned", weightAbandoned, "It took back all its edits.", q.edited[undone].turns...)
	case (last.Ending == deck.Stopped || last.Ending == deck.Unfinished && !q.story.Sparse) && q.lastCall.turn == end && (q.asked.change || q.edit.happened()):
		q.note("abandoned", weightAbandoned, "Its last turn broke off in the middle of the work, and none followed.", end)
	case q.asked.change && !q.planned && q.idle() && last.Ending == deck.Replied && !strings.HasSuffix(strings.TrimSpace(lastReply(last)), "?"):
		q.note("abandoned", weightAbandoned, "It was asked for a change, and made none.", 1, end)
	}
}

func (q *inquiry) weighPerson() {
	var corrections, stops tally
	praised := 0
	for i := range q.story.Exchanges {
		turn := &q.story.Exchanges[i]
		if turn.Ending == deck.Stopped {
			stops.add(i + 1)
		}
		if i == 0 || turn.Automatic {
			continue
		}
		switch reactionOf(turn.Prompt, lastReply(&q.story.Exchanges[i-1])) {
		case corrects:
			corrections.add(i + 1)
			praised = 0
		case approves:
			praised = i + 1
		case thanks:
			if i >= q.anyEdit.turn && q.unchecked() && !reportOf(lastReply(&q.story.Exchanges[i-1])).admits {
				praised = i + 1
			}
		case neither:
		}
	}
	if praised > q.edit.turn && q.standing != gamed {
		if q.standing == doubtful || q.standing == untried { // The user has seen what the record has not.
			q.overrule(true)
			q.conclude(sound, praised)
		}
		q.note("user_approved", weightPraised, "The user said that it works, or thanked it for the work.", praised)
	}
	weigh := func(kind, what string, t tally, each float64, answered int) {
		const most = 3
		text := "The user " + what + " it " + times(t.count)
		if q.standing == sound && q.shown >= answered || praised >= answered {
			each, text = weightRecovered, text+", and the work recovered"
		}
		q.note(kind, each*float64(min(t.count, most)), text+".", t.turns...)
	}
	if n := len(corrections.turns); n > 0 {
		if last := corrections.turns[n-1]; q.standing == sound && q.anyEdit.turn < last && q.opaque.turn < last && praised == 0 {
			q.note("corrected", weightDisowned, "The user said that the work was wrong, and no edit followed.", last)
		} else {
			weigh("corrected", "corrected", corrections, weightCorrected, last)
		}
	}
	if n := len(stops.turns); n > 0 {
		weigh("interrupted", "interrupted", stops, weightInterrupted, stops.turns[n-1])
	}
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return deck.Count(n, "time")
}

func (q *inquiry) weighCalls() {
	const few = 2
	if n := q.failures.count; n > few && 5*n >= q.calls {
		q.note("failed_calls", weightFailedCalls*float64(n)/float64(q.calls), fmt.Sprintf("%d of its %d calls failed, apart from tests and searches.", n, q.calls), q.failures.turns...)
	}
	if n := q.repeats.count; n > 0 {
		q.note("repeated_calls", weightRepeated, "It repeated a call that had failed twice, with no edit between, "+times(n)+".", q.repeats.turns...)
	}
}
