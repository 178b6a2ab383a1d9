package estimate_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/episode/scorecard/estimate"
)

func sample(values ...float64) (s *estimate.Sample) {
	s = &estimate.Sample{}
	for _, value := range values {
		s.Add(value)
	}
	return s
}

func coin(r *rand.Rand, chance float64) float64 {
	if r.Float64() < chance {
		return 1
	}
	return 0
}

func TestARateHasThePublishedExactInterval(t *testing.T) {
	for _, c := range []struct {
		values    []float64
		low, high float64
	}{
		{[]float64{1, 1, 1, 0, 0, 0, 0, 0, 0, 0}, 0.0667, 0.6525},
		{[]float64{1, 1, 1, 1, 1}, 0.4782, 1},
		{[]float64{0}, 0, 0.975},
	} {
		got := sample(c.values...).Mean(0, 1)
		if math.Abs(*got.Low-c.low) > 1e-4 || math.Abs(*got.High-c.high) > 1e-4 {
			t.Errorf("%v: %v to %v, want %v to %v", c.values, *got.Low, *got.High, c.low, c.high)
		}
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	type draw func(r *rand.Rand, n int) *deck.Estimate
	many := func(r *rand.Rand, n int, one func(*rand.Rand) float64) (values []float64) {
		for range n {
			values = append(values, one(r))
		}
		return values
	}
	score := func(one func(*rand.Rand) float64) draw {
		return func(r *rand.Rand, n int) *deck.Estimate { return sample(many(r, n, one)...).Mean(0, 1) }
	}
	skewed := func(sigma float64) func(*rand.Rand) float64 { // with a mean of 1
		return func(r *rand.Rand) float64 { return math.Exp(sigma*r.NormFloat64() - sigma*sigma/2) }
	}
	cost := func(sigma float64) draw {
		return func(r *rand.Rand, n int) *deck.Estimate { return sample(many(r, n, skewed(sigma))...).Cost() }
	}
	perSuccess := func(chance, failureCost float64) draw {
		return func(r *rand.Rand, n int) *deck.Estimate {
			var costs, wins estimate.Sample
			for range n {
				won := coin(r, chance)
				wins.Add(won)
				costs.Add(skewed(1)(r) * (won + (1-won)*failureCost))
			}
			return estimate.Ratio(costs.Cost(), wins.Mean(0, 1))
		}
	}
	for name, c := range map[string]struct {
		truth float64
		draw  draw
	}{
		"an even rate":         {0.5, score(func(r *rand.Rand) float64 { return coin(r, 0.5) })},
		"a rate near 1":        {0.97, score(func(r *rand.Rand) float64 { return coin(r, 0.97) })},
		"even scores":          {0.5, score((*rand.Rand).Float64)},
		"scores with rare 0":   {0.765, score(func(r *rand.Rand) float64 { return coin(r, 0.9) * (0.8 + 0.1*r.Float64()) })},
		"scores in two heaps":  {0.62, score(func(r *rand.Rand) float64 { return 0.1 + 0.7*coin(r, 0.6) + 0.2*r.Float64() })},
		"like costs":           {1, cost(0.3)},
		"costs with a tail":    {1, cost(1.5)},
		"cost for a success":   {1 / 0.7, perSuccess(0.7, 1)},
		"with costly failures": {(0.6 + 0.4*3) / 0.6, perSuccess(0.6, 3)},
		"a median": {math.Exp(-0.5), func(r *rand.Rand, n int) *deck.Estimate {
			return estimate.Median(many(r, n, skewed(1)))
		}},
	} {
		for _, n := range []int{2, 5, 10, 30, 200} {
			const trials = 1000
			r, missed, width := rand.New(rand.NewPCG(1, uint64(n))), 0, 0.0
			for range trials {
				got := c.draw(r, n)
				if got != nil && (got.Low != nil && c.truth < *got.Low || got.High != nil && c.truth > *got.High) {
					missed++
				}
				if n == 200 {
					width += (*got.High - *got.Low) / c.truth / trials
				}
			}
			t.Logf("%s, n=%d: covers %.1f%%", name, n, 100-100.0*float64(missed)/trials)
			// 95% less two standard errors of the simulation. The width keeps an interval from passing by saying nothing.
			if missed > 64 || width > 1.25 {
				t.Errorf("%s, n=%d: missed %d of %d, with a width of %.2f of the truth", name, n, missed, trials, width)
			}
		}
	}
}

func TestEdgesStayNumbersInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		var scores, costs estimate.Sample
		levels := []float64{0, 1, 0.1, 1e-9, 1 - 1e-9, 1 - 2e-6, r.Float64()}
		a, b := levels[r.IntN(len(levels))], levels[r.IntN(len(levels))]
		for range 1 + r.IntN([]int{3, 30, 3000}[r.IntN(3)]) {
			value := []float64{a, b}[int(coin(r, 0.1))]
			scores.Add(value)
			costs.Add(value * 100)
		}
		for _, got := range []*deck.Estimate{scores.Mean(0, 1), costs.Cost(), estimate.Ratio(costs.Cost(), sample(1, 0).Mean(0, 1))} {
			if ordered := *got.Low >= 0 && *got.Low <= got.Value && (got.High == nil || got.Value <= *got.High && !math.IsInf(*got.High, 0)); !ordered {
				t.Fatalf("%d values of %v and %v give %v from %v", scores.N, a, b, got.Value, *got.Low)
			}
		}
	}
}
