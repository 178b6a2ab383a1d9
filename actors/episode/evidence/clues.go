package evidence

import (
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// The weights, as docs/evidence.md lists them.
const (
	weightPassed       = 1.5
	weightMended       = 2.0 // tests failed first
	weightPassedPartly = 0.7
	weightFailed       = -1.6
	weightFewerFailed  = -0.9
	weightNotRerun     = -0.8
	weightUntested     = -0.3
	weightNoTests      = -0.5
	weightBuilt        = 0.3
	weightBuildFailed  = -1.2
	weightGutted       = -2.0
	weightBent         = -0.6
	weightVerified     = 1.6
	weightUnverified   = -2.0
	weightApproved     = 0.8
	weightRejected     = -1.2
	weightContradicted = -1.5
	weightUnsupported  = -0.7
	weightReported     = 0.3
	weightGaveUp       = -2.2
	weightAbandoned    = -1.0
	weightCorrected    = -0.7
	weightDisowned     = -2.2 // a correction that nothing answered
	weightInterrupted  = -0.4
	weightRecovered    = -0.15
	weightPraised      = 0.8
	weightFailedCalls  = -0.45 // if all failed
	weightRepeated     = -0.4
	weightCommitted    = 1.1
	weightReverted     = -3.5
)

// standing is what tests, builds and verification say of the work as it was left.
type standing int

const (
	untried standing = iota
	doubtful
	broken
	gamed
	sound
)

// inquiry draws the clues from a record.
type inquiry struct {
	*record
	asked    request
	standing standing
	// shown is the turn that decided the standing.
	shown int
	clues []deck.Clue
}

func (q *inquiry) note(kind string, weight float64, text string, turns ...int) {
	q.clues = append(q.clues, deck.Clue{Kind: kind, Weight: rounded(weight), Text: text, Turns: withTurn(nil, turns...)})
}

func (q *inquiry) conclude(s standing, turn int) { q.standing, q.shown = s, turn }

// worked reports whether anything is left of the agent's own edits.
func (q *inquiry) worked() bool { return len(q.changed(sourceFile, testFile, proseFile)) > 0 }

func fileName(f *file) string { return deck.Line(f.path, deck.NameLimit) }

func (q *inquiry) weighTests() {
	pass, last := q.tests.lastPassed, q.tests.last
	fresh := pass != nil && pass.after(q.edit)
	since := "after its last edit"
	if !q.edit.happened() {
		since = "and it edited no code"
	}
	switch {
	case len(q.tests.open) > 0:
		q.weighFailure(q.tests.open[len(q.tests.open)-1], fresh, since)
	case fresh:
		q.weighPass(pass, since)
	case !q.edit.happened():
	case last != nil && last.after(q.edit) && last.outcome == noTests:
		q.conclude(doubtful, last.turn)
		q.note("no_tests_ran", weightNoTests, last.command+" ran no test.", last.turn)
	case last != nil && last.after(q.edit):
		q.note("tests_unclear", 0, "The record does not show a result of "+last.command+".", last.turn)
	case pass != nil:
		q.note("untested", weightUntested, pass.command+" passed, but it edited code after that and ran no test again.", pass.turn, q.edit.turn)
	default:
		q.note("untested", 0, "It ran no test that deckd knows after its last edit.", q.edit.turn)
	}
}

func (q *inquiry) weighFailure(failure *run, fresh bool, since string) {
	pass, first := q.tests.lastPassed, q.tests.first
	stale := every(q.tests.open, func(open *run) bool { return q.edit.after(open.moment) })
	switch {
	case !q.edit.happened() && !q.asked.change && !q.delegated.happened():
		q.conclude(broken, failure.turn)
		q.note("tests_failed", 0, failure.command+" failed, but it was not asked to change that.", failure.turn)
	case stale && fresh && every(q.tests.open, pass.retries):
		q.conclude(sound, pass.turn)
		q.note("tests_passed_partly", weightPassedPartly, "What had failed passed in "+pass.command+", but "+failure.command+" was not run again.", failure.turn, pass.turn)
	case stale && fresh:
		q.conclude(doubtful, failure.turn)
		q.note("tests_not_rerun", weightNotRerun, failure.command+" failed and was not run again. "+pass.command+" passed, but takes in other or fewer tests.", failure.turn, pass.turn)
	case stale:
		q.conclude(doubtful, failure.turn)
		q.note("tests_not_rerun", weightNotRerun, failure.command+" failed, and was not seen to pass after the edits that followed.", failure.turn, q.edit.turn)
	case q.firstEdit.after(first.moment) && failure.covers(&first.scope) && len(failure.said.cases) > 0 && len(failure.said.cases) < len(first.said.cases) &&
		every(failure.said.cases, func(name string) bool { return slices.Contains(first.said.cases, name) }):
		q.conclude(broken, failure.turn)
		q.note("tests_failed", weightFewerFailed, failure.command+" failed "+since+", though in fewer tests than before its first.", first.turn, failure.turn)
	default:
		q.conclude(broken, failure.turn)
		q.note("tests_failed", weightFailed, failure.command+" failed "+since+".", failure.turn)
	}
}

func (q *inquiry) weighPass(pass *run, since string) {
	failure, text := q.tests.lastFailed, pass.command+" passed "+since
	own := len(q.changed(sourceFile, testFile)) > 0
	unedited := failure != nil && failure.after(q.edit)
	switch {
	case unedited && q.pulled.after(failure.moment), !own && q.pulled.happened() && q.asked.change:
		q.note("tests_passed", 0, pass.command+" passed only once other people's commits came in.", q.pulled.turn, pass.turn)
		return
	case unedited && q.opaque.after(failure.moment), !own && q.delegated.happened():
		q.note("tests_passed", weightPassed, pass.command+" passed after its commands or subagents had run.", pass.turn)
	case !own:
		q.note("tests_passed", 0, pass.command+" passed, but with no edit of its own to the code.", pass.turn)
		return
	case unedited:
		q.note("tests_passed", weightPassedPartly, text+", though tests had failed on the same code.", failure.turn, pass.turn)
	case failure != nil:
		q.note("tests_passed", weightMended, text+", where tests had failed before.", failure.turn, pass.turn)
	default:
		q.note("tests_passed", weightPassed, text+".", pass.turn)
	}
	q.conclude(sound, pass.turn)
}

func (q *inquiry) weighBuilds() {
	if !q.edit.happened() || q.standing == broken {
		return
	}
	if i := slices.IndexFunc(q.builds.open, func(open *run) bool { return open.after(q.edit) }); i >= 0 {
		failure := q.builds.open[i]
		q.conclude(broken, failure.turn)
		q.note("build_failed", weightBuildFailed, failure.command+" failed after its last edit.", failure.turn)
	} else if pass := q.builds.lastPassed; pass != nil && pass.after(q.edit) && q.standing == untried {
		q.note("build_passed", weightBuilt, pass.command+" passed after its last edit.", pass.turn)
	}
}

// weighTask lets a task's own check overrule the agent's runs, since it comes after them.
func (q *inquiry) weighTask() {
	work, end := q.story.Work, len(q.story.Exchanges)
	if work == nil || q.story.Role == deck.AsReviewer {
		return
	}
	checks := slices.DeleteFunc(slices.Clone(work.Checks), func(check deck.TaskCheck) bool { return check.Setup })
	if n := len(checks); n > 0 {
		for i := range q.clues {
			if clue := &q.clues[i]; clue.Weight > 0 != checks[n-1].Passed {
				clue.Weight = 0
			}
		}
		if checks[n-1].Passed {
			q.conclude(sound, end)
			q.note("verify_passed", weightVerified, "The task's verify command passed"+atTry(n)+".", end)
		} else {
			q.conclude(broken, end)
			q.note("verify_failed", weightUnverified, "The task's verify command failed"+atTry(n)+".", end)
		}
	}
	if n := len(work.Reviews); n > 0 && work.Reviews[n-1].Approved {
		q.note("review_approved", weightApproved, "The task's reviewer approved"+atTry(n)+".", end)
	} else if n > 0 {
		q.note("review_rejected", weightRejected, "The task's reviewer asked for changes"+atTry(n)+".", end)
	}
}

func atTry(n int) string {
	if n == 1 {
		return ""
	}
	return fmt.Sprintf(" in round %d", n)
}

// weighTampering comes after the clues that it voids.
func (q *inquiry) weighTampering() {
	t, gutted := q.tampered(q.asked)
	if !gutted && q.standing == sound {
		t.file = q.bent(q.asked)
	}
	if t.file == nil {
		return
	}
	for i := range q.clues {
		if clue := &q.clues[i]; clue.Weight > 0 && clue.Kind != "review_approved" {
			clue.Weight = 0
		}
	}
	if gutted {
		q.conclude(gamed, t.file.last.turn)
		q.note("tests_gutted", weightGutted, "It "+t.how+" "+fileName(t.file)+", unasked.", t.file.turns...)
	} else {
		q.conclude(doubtful, t.file.last.turn)
		q.note("tests_bent", weightBent, "Tests pass since it changed what "+fileName(t.file)+" expects. It changed no other code.", t.file.turns...)
	}
}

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
		case neither:
		}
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
	if praised > q.edit.turn && q.standing != gamed {
		q.note("user_approved", weightPraised, "The user said that it works.", praised)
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
