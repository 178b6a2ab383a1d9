// Package estimate gives figures with 95% intervals that hold for small samples.
package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"deckd/actors/deck"
)

// tail is the chance that is left beyond each end of an interval.
const tail = 0.025

// Sample is what a mean needs to know of some values. The zero value is empty.
type Sample struct {
	N                         int
	sum, squares, least, most float64
}

// Add adds a value.
func (s *Sample) Add(value float64) {
	if s.N == 0 {
		s.least, s.most = value, value
	}
	s.N, s.sum, s.squares = s.N+1, s.sum+value, s.squares+value*value
	s.least, s.most = min(s.least, value), max(s.most, value)
}

// Mean is that of values which cannot leave a range, or nil without any. For values of 0 and 1 its interval is Clopper and Pearson's.
func (s *Sample) Mean(floor, ceiling float64) *deck.Estimate {
	if s.N == 0 {
		return nil
	}
	mean := min(max(s.sum/float64(s.N), s.least), s.most)
	return &deck.Estimate{Value: mean, N: s.N, Low: new(min(s.bound(floor, tail), mean)), High: new(max(s.bound(ceiling, 1-tail), mean))}
}

// bound is Gaffke's: a quantile of the mean under random weights, once the most extreme value that could have been missed
// is added. A beta distribution with that mean's moments stands in for sampling it.
func (s *Sample) bound(unseen, quantile float64) float64 {
	with := *s
	with.Add(unseen)
	n, span := float64(with.N), with.most-with.least
	if span < 1e-6 {
		return unseen
	}
	mean := with.sum / n
	share, variance := (mean-with.least)/span, (with.squares/n-mean*mean)/(n+1)/(span*span)
	size := share*(1-share)/variance - 1
	if !(size > 0 && share > 0 && share < 1) || math.IsInf(size, 0) { // Rounding has swallowed the spread.
		return mean
	}
	return with.least + span*mathext.InvRegIncBeta(share*size, (1-share)*size, quantile)
}

// Cost is the mean of values from 0 with a long tail. No interval can be right for every such tail: this one allows for
// an unseen value of several times the largest, and has no upper end for fewer than five.
func (s *Sample) Cost() *deck.Estimate {
	cost := s.Mean(0, s.most*(1+12/math.Sqrt(float64(s.N))))
	if cost != nil && s.N < 5 {
		cost.High = nil
	}
	return cost
}

// Ratio divides a cost by a rate, or is nil for a rate of 0. It joins their intervals on a log scale.
func Ratio(cost, rate *deck.Estimate) *deck.Estimate {
	if cost == nil || rate.Value == 0 {
		return nil
	}
	ratio := &deck.Estimate{Value: cost.Value / rate.Value, N: cost.N, Low: cost.Low, High: cost.High}
	if cost.Value == 0 {
		return ratio
	}
	margin := func(costEnd, rateEnd float64) float64 {
		return math.Exp(math.Hypot(math.Log(costEnd/cost.Value), math.Log(rateEnd/rate.Value)))
	}
	if ratio.Low = new(ratio.Value / margin(*cost.Low, *rate.High)); cost.High != nil {
		ratio.High = new(ratio.Value * margin(*cost.High, *rate.Low))
	}
	return ratio
}

// Median sorts the values. Its interval is two of them, and takes at least six.
func Median(values []float64) *deck.Estimate {
	n := len(values)
	if n == 0 {
		return nil
	}
	slices.Sort(values)
	median := &deck.Estimate{Value: (values[(n-1)/2] + values[n/2]) / 2, N: n}
	for k := n / 2; k > 0; k-- {
		// The chance that fewer than k values lie below the true median.
		if mathext.RegIncBeta(float64(n-k+1), float64(k), 0.5) <= tail {
			median.Low, median.High = new(values[k-1]), new(values[n-k])
			break
		}
	}
	return median
}

// Above reports whether the interval of the difference between two figures lies above 0.
func Above(a, b *deck.Estimate) bool {
	if a == nil || b == nil || a.Low == nil || b.High == nil {
		return false
	}
	return a.Value-b.Value > math.Hypot(a.Value-*a.Low, *b.High-b.Value)
}
