package keys

import (
	"cmp"
	"fmt"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

// Gauge is one figure of usage.
type Gauge struct {
	Agent, Period, Figure string
	// Percent fills a bar in the colour of Mood, which is Resting without one.
	Percent int
	Mood    scene.Mood
}

// Unread stands in for figures that could not be read.
func Unread() []Gauge { return []Gauge{{Period: "usage", Figure: "unknown"}} }

// Gauges lists today's cost, then each window of a plan.
func Gauges(today deck.Totals, limits []deck.Limit) []Gauge {
	cost := "unknown"
	switch {
	case today.Responses == 0:
		cost = "$0.00"
	case today.CostUSD != nil && len(today.Unpriced) > 0:
		cost = fmt.Sprintf("$%.2f+", *today.CostUSD)
	case today.CostUSD != nil:
		cost = fmt.Sprintf("$%.2f", *today.CostUSD)
	}
	gauges := []Gauge{{Period: "today", Figure: cost}}
	for _, limit := range limits {
		gauge := Gauge{cmp.Or(limit.Pool, limit.Agent), limit.Window, fmt.Sprintf("%.0f%%", limit.UsedPercent), min(max(int(limit.UsedPercent), 0), 100), scene.Busy}
		switch limit.Outlook {
		case deck.OutlookFull:
			gauge.Mood = scene.Failed
		case deck.OutlookRunsOut:
			gauge.Mood = scene.Needy
		}
		gauges = append(gauges, gauge)
	}
	return gauges
}

func (g Gauge) face(dial bool) (face Face) {
	columns, _ := room(dial)
	row := 0
	for _, l := range []line{{g.Agent, paint.Grey}, {g.Period, paint.Grey}, {g.Figure, paint.White}} {
		if l.text != "" {
			face.lines[row] = line{cut(l.text, 0, columns), l.ink}
			row++
		}
	}
	if g.Mood != scene.Resting {
		face.bar, face.filled = paint.Of(g.Mood), g.Percent
	}
	return face
}
