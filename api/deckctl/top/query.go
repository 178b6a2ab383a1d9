package top

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

const (
	retryAfter = 3 * time.Second
	// Usage is read again soon after sessions change, and now and then for what changes without them, such as the day.
	usageGap, usageAge = 5 * time.Second, 5 * time.Minute
	sessionGap         = 250 * time.Millisecond
	// No patch tells of a terminal's output, so the one on show is read again: often while it changes, else rarely.
	screenBusy, screenQuiet = 400 * time.Millisecond, 2 * time.Second
	timelineLength          = 200
)

// query holds what the stream does not carry. At most one call for it is under way.
type query[T any] struct {
	key         string // whom the value is about
	value       *T     // nil until it is known
	err         error
	stale, busy bool
	readAt      time.Time
}

// of returns the value if it is about key.
func (q *query[T]) of(key string) *T {
	if q.key != key {
		return nil
	}
	return q.value
}

// touch says that the value about key may have changed.
func (q *query[T]) touch(key string) { q.stale = q.stale || q.key == key }

// want keeps a query current: gap after its last reading if it is stale, and otherwise age after, unless that is 0.
func want[In, Out any](m *model, q *query[Out], key string, gap, age time.Duration, op ops.Op[In, Out], in In) {
	if q.key != key {
		*q = query[Out]{key: key, busy: q.busy}
	}
	wait := age
	switch {
	case q.busy || !m.awaySince.IsZero():
		return
	case q.err != nil:
		wait = max(gap, retryAfter)
	case q.stale || q.value == nil:
		wait = gap
	case age == 0:
		return
	}
	if due := q.readAt.Add(wait); due.After(m.Now) {
		m.WakeAt(due)
		return
	}
	q.busy, q.stale = true, false
	m.Cmds = append(m.Cmds, func() tea.Msg {
		value, err := cli.Call(m.Ctx, m.Env, op, in)
		return func() {
			if q.busy = false; q.key != key {
				return
			}
			if q.readAt, q.err = m.Now, err; err == nil {
				q.value = &value
			}
		}
	})
}

// queries are all that the dashboard reads besides the stream.
type queries struct {
	request query[deck.Request]
	detail  query[deck.SessionDetail]
	events  query[[]deck.Event]
	screen  query[deck.Screen]
	today   query[deck.UsageReport]
	limits  query[[]deck.Limit]
	budgets query[[]deck.Budget]
	lost    query[[]deck.Terminal]
	inbox   query[deck.Inbox]
}

func (q *queries) touchSession(id string) {
	q.detail.touch(id)
	q.events.touch(id)
	q.screen.touch(id)
	q.touchUsage()
}

func (q *queries) touchUsage() { q.today.stale, q.limits.stale, q.budgets.stale = true, true, true }

func (m *model) wantOverview() {
	want(m, &m.read.today, m.Now.Format(time.DateOnly), usageGap, usageAge, ops.Usage, ops.UsageQuery{By: deck.ByModel, Since: "today", TZ: m.zone})
	want(m, &m.read.limits, "", usageGap, usageAge, ops.ListLimits, ops.None{})
	want(m, &m.read.budgets, "", usageGap, usageAge, ops.ListBudgets, ops.None{})
	want(m, &m.read.lost, "", time.Second, time.Minute, ops.ListTerminals, ops.TerminalFilter{Lost: true})
}

// listed returns a query's list, which is empty until it is known.
func listed[T any](q *query[[]T]) []T {
	if q.value == nil {
		return nil
	}
	return *q.value
}
