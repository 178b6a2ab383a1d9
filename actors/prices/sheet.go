package prices

import (
	"math"
	"slices"
)

// The tiers.
const (
	standard  = ""
	fast      = "fast"
	ultrafast = "ultrafast"
	priority  = "priority"
	flex      = "flex"
	batch     = "batch"
)

// unknown spoils any sum that it enters.
var unknown = math.NaN()

// rates are in dollars for a million tokens, or for a thousand searches.
type rates struct{ input, output, write, writeHour, read, search float64 }

// times scales the tokens' rates, and drops the noise of binary fractions.
func (r rates) times(input, output float64) rates {
	scale := func(rate, factor float64) float64 { return math.Round(rate*factor*1e9) / 1e9 }
	return rates{scale(r.input, input), scale(r.output, output), scale(r.write, input), scale(r.writeHour, input), scale(r.read, input), r.search}
}

// long is a surcharge on the whole of a response whose prompt is above a size. The cache's rates rise with the input's.
type long struct {
	above         int64
	input, output float64
}

// sheet is a provider's price as providers state it: base rates, and factors on them.
type sheet struct {
	models, from, source string
	rates
	long  long
	tiers []tier
	// tiersOnly says that the standard price stays as an earlier sheet has it.
	tiersOnly bool
}

type tier struct {
	name, source string
	factor       float64
	long         bool
}

func (s sheet) since(day string) sheet { s.from = day; return s }

func (s sheet) with(rule long) sheet { s.long = rule; return s }

func (s sheet) tier(name string, factor float64, source string) sheet {
	s.tiers = append(slices.Clip(s.tiers), tier{name, source, factor, true})
	return s
}

// shortFast adds a fast tier that has no known price for long prompts.
func (s sheet) shortFast(factor float64, source string) sheet {
	s.tiers = append(slices.Clip(s.tiers), tier{fast, source, factor, false})
	return s
}

// tierSince is a change to one tier alone.
func (s sheet) tierSince(day, name string, factor float64) sheet {
	s.from, s.tiers, s.tiersOnly = day, nil, true
	return s.tier(name, factor, s.source)
}

// addTo spells the sheet out.
func (s sheet) addTo(rows []row) []row {
	if !s.tiersOnly {
		s = s.tier(standard, 1, s.source)
	}
	for _, tier := range s.tiers {
		short := row{tier: tier.name, from: s.from, start: dayStart(s.from), source: tier.source, rates: s.times(tier.factor, tier.factor)}
		if rows = append(rows, short); s.long.above > 0 && tier.long {
			short.above, short.rates = s.long.above, short.times(s.long.input, s.long.output)
			rows = append(rows, short)
		}
	}
	return rows
}
