package evidence

import (
	"slices"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
)

// category goes by what was done, and then by what was asked.
func (q *inquiry) category() deck.Category {
	switch q.story.Role {
	case deck.AsReviewer:
		return deck.Reviewing
	case deck.AsMain:
		return deck.Coordinating
	case deck.AsAgent, deck.AsWorker:
	}
	r, asked := q.record, q.asked
	codes := r.edit.happened() || asked.change && !r.planned
	switch {
	case r.delegations >= 2 && r.delegations >= r.edits:
		return deck.Coordinating
	case codes && asked.refactor && !asked.fix:
		return deck.Refactoring
	case codes && (asked.fix || !asked.change && r.failedAtFirst()):
		return deck.Debugging
	case codes:
		return deck.Coding
	case r.planned || asked.plan:
		return deck.Planning
	case asked.review:
		return deck.Reviewing
	case r.edits > 0:
		return deck.Coding
	case r.calls == 0:
		return deck.Conversing
	case asked.fix:
		return deck.Debugging
	case 2*r.commands >= r.calls, r.tests.last != nil, r.builds.last != nil:
		return deck.Operating
	}
	return deck.Researching
}

// Decline says why a story cannot be graded, or returns "".
func Decline(story *deck.Story) string {
	const fewCalls, shortPrompt, shortReply = 3, 20, 200
	turns := story.Exchanges
	var calls, replied int
	var edited bool
	for i := range turns {
		for j := range turns[i].Blocks {
			if block := &turns[i].Blocks[j]; block.Kind == deck.ToolBlock {
				calls, edited = calls+1, edited || block.Tool.Activity == deck.Editing
			} else if block.Kind == deck.ReplyBlock {
				replied += utf8.RuneCountInString(strings.TrimSpace(block.Text))
			}
		}
	}
	switch {
	case story.Role == deck.AsMain:
		return "It is the orchestrator's own session, whose work is judged by its tasks."
	case len(turns) == 0:
		return "No turn of it was recorded."
	case story.Work == nil && story.Task == "" && !edited && every(turns, func(turn deck.Exchange) bool { return turn.Automatic }):
		return "It only answered notifications; nobody asked for anything."
	case every(turns, func(turn deck.Exchange) bool { return turn.Ending == deck.Aborted }):
		return "Every turn was aborted by a limit, a login or the provider."
	case replied == 0 && !edited && calls < fewCalls && (calls == 0 || !slices.ContainsFunc(turns, func(turn deck.Exchange) bool { return turn.Ending == deck.Stopped })):
		return "No reply was captured, and it did too little to judge without one."
	case calls == 0 && replied <= shortReply && every(turns, func(turn deck.Exchange) bool { return len(turn.Prompt) <= shortPrompt }) && !requestOf(story).change:
		return "It is trivial: a few words each way, and no call."
	}
	return ""
}
