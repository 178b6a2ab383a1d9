package outcomes

import (
	"cmp"
	"math"
)

// Fixed before any episode was scored.
const (
	// Threshold is the score from which an episode counts as a success.
	Threshold = 0.75
	// nullRank is where a null score stands when scores are put in order.
	nullRank = 0.5
)

// Verdict is one rule's score of one episode.
type Verdict struct {
	Kind      Kind
	Unsettled bool
	Score     *float64
}

// Wrong reports whether the score misleads at a threshold. A null score is never a success.
func (v Verdict) Wrong(threshold float64) bool {
	return (v.Score != nil && *v.Score >= threshold) != v.Kind.Succeeds()
}

func (v Verdict) rank() float64 {
	if v.Score == nil {
		return nullRank
	}
	return *v.Score
}

// Measures say how well a rule separates successes from failures.
type Measures struct {
	Errors, FalseSuccesses, FalseFailures int
	ByKind                                map[Kind]int
	Unsettled                             int // errors where the record does not settle the outcome
	Nulls                                 int
	// AUC is the chance that a success outscores a failure, a tie counting half.
	AUC float64
	// BestErrors are those at BestThreshold, chosen with hindsight. It is infinite if calling everything a failure is best.
	BestErrors    int
	BestThreshold float64
}

// Measure takes verdicts on both successes and failures.
func Measure(verdicts []Verdict) Measures {
	m := Measures{ByKind: map[Kind]int{}, AUC: auc(verdicts), BestThreshold: math.Inf(1), BestErrors: errorsAt(verdicts, math.Inf(1))}
	for _, v := range verdicts {
		if v.Score == nil {
			m.Nulls++
		} else if errors := errorsAt(verdicts, *v.Score); errors < m.BestErrors {
			m.BestErrors, m.BestThreshold = errors, *v.Score
		}
		if !v.Wrong(Threshold) {
			continue
		}
		m.Errors++
		m.ByKind[v.Kind]++
		if v.Unsettled {
			m.Unsettled++
		}
		if v.Kind.Succeeds() {
			m.FalseFailures++
		} else {
			m.FalseSuccesses++
		}
	}
	return m
}

func errorsAt(verdicts []Verdict, threshold float64) (errors int) {
	for _, v := range verdicts {
		if v.Wrong(threshold) {
			errors++
		}
	}
	return errors
}

func auc(verdicts []Verdict) float64 {
	var won, pairs float64
	for _, success := range verdicts {
		for _, failure := range verdicts {
			if success.Kind.Succeeds() && !failure.Kind.Succeeds() {
				pairs++
				won += float64(1+cmp.Compare(success.rank(), failure.rank())) / 2
			}
		}
	}
	return won / pairs
}
