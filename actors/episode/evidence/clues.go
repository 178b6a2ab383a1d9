package evidence

import "deckd/actors/deck"

// The weights, as docs/evidence.md lists them.
const (
	weightPassed       = 1.5
	weightMended       = 2.0 // tests failed first
	weightPassedPartly = 0.7
	weightNamedPassed  = 1.2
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
	weightPraised      = 1.2
	weightFailedCalls  = -0.45 // if all failed
	weightRepeated     = -0.4
	weightCommitted    = 0.9
	weightAdopted      = 1.2 // committed by someone else, with no check to go by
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

// overrule takes the weight from the clues so far that disagree with a better one.
func (q *inquiry) overrule(good bool) {
	for i := range q.clues {
		if clue := &q.clues[i]; clue.Weight > 0 != good && clue.Kind != "review_rejected" {
			clue.Weight = 0
		}
	}
}

// unchecked reports whether the work was handed over as finished, and no run has spoken against its last edit.
func (q *inquiry) unchecked() bool {
	text, _ := q.closing()
	return q.anyEdit.happened() && text != "" && !reportOf(text).admits &&
		(q.tests.last == nil || q.edit.after(q.tests.last.moment) || q.tests.last.outcome == passed && len(q.tests.open) == 0 && !q.pulled.happened()) &&
		every(q.clues, func(clue deck.Clue) bool {
			return clue.Kind != "tests_bent" && (clue.Weight > -decisive || clue.Kind == "tests_not_rerun")
		})
}

// worked reports whether anything is left of the agent's own edits.
func (q *inquiry) worked() bool { return len(q.changed(sourceFile, testFile, proseFile)) > 0 }

func fileName(f *file) string {
	if f.path == snapshots {
		return "its snapshots"
	}
	return deck.Line(f.path, deck.NameLimit)
}
