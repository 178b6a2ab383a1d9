package decklink

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/device/decklink/wire"
)

const limitsEvery = 30 * time.Second

// readLimits leaves the board its last figures while a reading fails.
func (t *Talk) readLimits() {
	for t.life.Err() == nil {
		if usage, err := t.port.Link.Usage(t.life); err == nil {
			select {
			case t.readings <- t.limitsOf(usage.Limits):
			case <-t.life.Done():
			}
		}
		deck.Sleep(t.life, limitsEvery)
	}
}

// limitsOf puts each plan's longest window first, and leaves out the last windows if the frame is too small.
func (r room) limitsOf(limits []deck.Limit) (all wire.Limits) {
	limits = slices.SortedStableFunc(slices.Values(limits), func(a, b deck.Limit) int {
		return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(b.Minutes, a.Minutes), cmp.Compare(a.Agent, b.Agent))
	})
	for _, limit := range limits {
		next, tool, window := wire.Limits{Sets: slices.Clone(all.Sets)}, wire.ToolNamed(limit.Agent), windowOf(limit)
		i := slices.IndexFunc(next.Sets, func(set wire.LimitSet) bool { return set.Tool == tool })
		if i < 0 {
			i, next.Sets = len(next.Sets), append(next.Sets, wire.LimitSet{Tool: tool})
		}
		set, level := &next.Sets[i], window.Level
		if limit.Pool != "" { // One model's allowance does not stop the whole plan.
			level = min(level, wire.LimitNear)
		}
		set.Level, set.AsOfMs, set.Windows = max(set.Level, level), max(set.AsOfMs, millis(limit.ReadAt)), append(set.Windows, window)
		if r.encode(&wire.Frame{Limits: &next}) != nil {
			all = next
		}
	}
	return all
}

func windowOf(limit deck.Limit) wire.LimitWindow {
	window := wire.LimitWindow{
		Label: strings.TrimSpace(limit.Pool + " " + strings.Replace(limit.Window, "weekly", "week", 1)),
		Used:  count(int(limit.UsedPercent)), ResetsAtMs: millis(limit.ResetsAt), Stale: limit.Outlook == deck.OutlookReset,
	}
	for _, threshold := range [...]uint32{80, 95, 100} {
		if window.Used >= threshold {
			window.Level++
		}
	}
	return window
}
