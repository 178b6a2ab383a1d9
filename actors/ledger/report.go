package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// sum is a rollup over several models.
type sum struct {
	Rollup
	unpricedModels []string
}

func (s *sum) take(r *Rollup) {
	s.add(r, 1)
	if r.Unpriced > 0 && !slices.Contains(s.unpricedModels, r.Model) {
		s.unpricedModels = append(s.unpricedModels, r.Model)
	}
}

func (s *sum) view() deck.Totals {
	totals := deck.Totals{Tokens: s.Tokens, Responses: s.Responses, Unpriced: slices.Sorted(slices.Values(s.unpricedModels))}
	if s.Responses == 0 || s.Unpriced < s.Responses {
		totals.CostUSD = new(s.Cost.USD())
	}
	return totals
}

func filterOf(selection deck.Selection) Filter {
	filter := Filter{Agent: selection.Agent, Project: selection.Project}
	if !selection.From.IsZero() {
		filter.FromQuarter = quarterOf(selection.From)
	}
	if !selection.To.IsZero() {
		filter.ToQuarter = cmp.Or(quarterOf(selection.To), -1)
	}
	if selection.Session != "" {
		filter.Conversation, filter.Session = conversationKey(selection.Session), selection.Session
	}
	return filter
}

func (l *Ledger) sum(ctx context.Context, selection deck.Selection) (total sum, err error) {
	err = l.Store.Rollups(ctx, filterOf(selection), false, false, func(r Rollup) { total.take(&r) })
	return total, err
}

// Sum returns what is counted so far, without waiting for a scan.
func (l *Ledger) Sum(ctx context.Context, selection deck.Selection) (deck.Totals, error) {
	total, err := l.sum(ctx, selection)
	return total.view(), err
}

// Spent reports by session, from the start of the quarter hour that holds since.
func (l *Ledger) Spent(ctx context.Context, since time.Time) (report deck.UsageReport, from time.Time, err error) {
	from = since.Truncate(quarterHour).UTC()
	if err = l.catchUp(ctx, l.usage); err == nil {
		report, err = l.report(ctx, grouper{by: deck.BySession, zone: time.UTC}, filterOf(deck.Selection{From: from}))
	}
	return report, from, err
}

// Project returns the path of a session's project, or "" while none of it is counted.
func (l *Ledger) Project(ctx context.Context, session string) (string, error) {
	found, err := l.Store.Conversations(ctx, []Key{conversationKey(session)})
	if len(found) == 0 {
		return "", err
	}
	return found[0].Project, err
}

// Query asks for a usage report. Its texts are as a person wrote them; see ops.UsageQuery.
type Query struct {
	By, Split               deck.Grouping
	Since, Until, TZ        string
	Agent, Project, Session string
}

// Usage waits until all that the agents have written is counted, and sums it, on a hub with what the workers have sent.
func (l *Ledger) Usage(ctx context.Context, query Query) (deck.UsageReport, error) {
	query.By = cmp.Or(query.By, deck.ByDay)
	for _, grouping := range []deck.Grouping{query.By, cmp.Or(query.Split, query.By)} {
		if !slices.Contains(grouping.Values(), grouping) {
			return deck.UsageReport{}, deck.Errorf(deck.Invalid, "cannot group by %q; use day, week, month, project, model, agent, session or machine", deck.Line(string(grouping), deck.NameLimit))
		}
	}
	zone, selection, err := period(query, time.Now())
	if err == nil {
		selection.Agent, selection.Project, err = l.narrow(query.Agent, query.Project)
	}
	if err != nil {
		return deck.UsageReport{}, err
	}
	if query.By == deck.BySession || query.Session != "" {
		err = l.CatchUp(ctx) // for the titles
	} else {
		err = l.catchUp(ctx, l.usage)
	}
	if err != nil {
		return deck.UsageReport{}, err
	}
	if query.Session != "" {
		if selection.Session, err = l.findAnywhere(ctx, query.Session); err != nil {
			return deck.UsageReport{}, err
		}
	}
	return l.report(ctx, grouper{query.By, query.Split, zone, l.Machine, l.isHub()}, filterOf(selection))
}

// narrow checks the filters that reports and searches share.
func (l *Ledger) narrow(agent, project string) (string, string, error) {
	if agent != "" && l.Archives[agent] == nil {
		return "", "", deck.Errorf(deck.Invalid, "unknown agent %q; deckd knows %s",
			deck.Line(agent, deck.NameLimit), strings.Join(slices.Sorted(maps.Keys(l.Archives)), ", "))
	}
	return agent, storable(project, deck.PathLimit), nil
}

func (l *Ledger) report(ctx context.Context, g grouper, filter Filter) (deck.UsageReport, error) {
	var rollups []Rollup
	conversations := map[Key]*Conversation{}
	byQuarter, byConversation := g.uses(deck.ByDay, deck.ByWeek, deck.ByMonth), g.uses(deck.ByProject, deck.ByAgent, deck.BySession)
	// Pooling goes through all conversations, which pays only for a report of all time.
	filter.Pooled = !g.uses(deck.BySession) && filter.FromQuarter == 0 && filter.Conversation == 0
	err := l.Store.Rollups(ctx, filter, byQuarter, byConversation, func(r Rollup) {
		if rollups = append(rollups, r); conversations[r.Conversation] == nil {
			conversations[r.Conversation] = new(Conversation)
		}
	})
	if err == nil && byConversation {
		var stored []Conversation
		stored, err = l.Store.Conversations(ctx, slices.Collect(maps.Keys(conversations)))
		for i := range stored {
			conversations[stored[i].Key] = &stored[i]
		}
	}
	if err == nil && g.fleet {
		rollups, err = l.addRelayed(ctx, filter, byQuarter, byConversation, rollups, conversations)
	}
	if err != nil {
		return deck.UsageReport{}, err
	}

	var total sum
	sums := map[[2]string]*sum{}
	for i := range rollups {
		r := &rollups[i]
		keys := [2]string{g.key(g.by, r, conversations[r.Conversation]), g.key(g.split, r, conversations[r.Conversation])}
		if sums[keys] == nil {
			sums[keys] = &sum{Rollup: Rollup{Cell: r.Cell}}
		}
		sums[keys].take(r)
		total.take(r)
	}
	report := deck.UsageReport{By: g.by, TZ: zoneName(g.zone), Rows: []deck.UsageRow{}, Total: total.view(), Unreadable: int(l.usage.unreadable.Load())}
	report.Unpriced = append([]string{}, report.Total.Unpriced...)
	for _, keys := range slices.SortedFunc(maps.Keys(sums), func(a, b [2]string) int {
		byKey := slices.Compare(a[:], b[:])
		if slices.Contains([]deck.Grouping{deck.ByDay, deck.ByWeek, deck.ByMonth}, g.by) {
			return byKey
		}
		return cmp.Or(cmp.Compare(sums[b].Cost, sums[a].Cost), cmp.Compare(sums[b].Sum(), sums[a].Sum()), byKey)
	}) {
		row := deck.UsageRow{Key: keys[0], Split: keys[1], Totals: sums[keys].view()}
		if g.by == deck.BySession {
			conversation := conversations[sums[keys].Conversation]
			about := conversation.view()
			row.Machine = conversation.Machine
			row.Title, row.Agent, row.Project, row.AgentCostUSD = about.Title, about.Agent, about.Project, about.AgentCostUSD
		}
		report.Rows = append(report.Rows, row)
	}
	return report, nil
}

// grouper names the row that a rollup belongs to.
type grouper struct {
	by, split deck.Grouping
	zone      *time.Location
	machine   string
	fleet     bool // the workers count too
}

func (g grouper) uses(groupings ...deck.Grouping) bool {
	return slices.Contains(groupings, g.by) || slices.Contains(groupings, g.split)
}

func (g grouper) key(grouping deck.Grouping, r *Rollup, conversation *Conversation) string {
	at := time.Unix(r.Quarter*int64(quarterHour.Seconds()), 0).In(g.zone)
	switch grouping {
	case deck.ByDay:
		return at.Format(time.DateOnly)
	case deck.ByWeek:
		year, month, day := at.Date()
		return time.Date(year, month, day-(int(at.Weekday())+6)%7, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	case deck.ByMonth:
		return at.Format("2006-01")
	case deck.ByProject:
		return conversation.Project
	case deck.ByModel:
		return r.Model
	case deck.ByAgent:
		return conversation.Agent
	case deck.BySession:
		return conversation.ID
	case deck.ByMachine:
		return cmp.Or(conversation.Machine, g.machine)
	}
	return ""
}
