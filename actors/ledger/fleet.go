package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// RelayedStore has what workers have used. Only Usage reads it, so budgets and episodes know nothing of it.
type RelayedStore interface {
	// RelayedRollups is Store.Rollups. Each comes with its machine's id and, if asked, with its conversation.
	RelayedRollups(ctx context.Context, filter Filter, byQuarter, byConversation bool, each func(Rollup, Conversation)) error
	// RelayedConversations lists some ids of those that have name as title or id prefix, in order.
	RelayedConversations(ctx context.Context, name string, limit int) ([]string, error)
}

// Workers are the machines that relay to this one.
type Workers interface {
	Active() bool
	MachineName(id string) string
}

func (l *Ledger) isHub() bool { return l.Workers != nil && l.Workers.Active() }

// addRelayed adds the workers' rollups to a report's.
func (l *Ledger) addRelayed(ctx context.Context, filter Filter, byQuarter, byConversation bool, rollups []Rollup, conversations map[Key]*Conversation) ([]Rollup, error) {
	err := l.Relayed.RelayedRollups(ctx, filter, byQuarter, byConversation, func(r Rollup, about Conversation) {
		if r.Conversation = keyOf(about.Machine, about.ID); conversations[r.Conversation] == nil {
			known := about
			known.Machine = l.Workers.MachineName(about.Machine)
			conversations[r.Conversation] = &known
		}
		rollups = append(rollups, r)
	})
	return rollups, err
}

// findAnywhere returns the id of a session of this machine or, failing that, of a worker.
func (l *Ledger) findAnywhere(ctx context.Context, name string) (string, error) {
	const shown = 5
	own, err := l.find(ctx, name)
	if err == nil {
		return own.ID, nil
	}
	if deck.CodeOf(err) != deck.NotFound || !l.isHub() {
		return "", err
	}
	switch ids, failed := l.Relayed.RelayedConversations(ctx, name, shown); {
	case slices.Contains(ids, name):
		return name, nil
	case len(ids) == 1:
		return ids[0], nil
	case len(ids) > 1:
		return "", deck.Errorf(deck.Invalid, "%q fits several conversations; name one, such as %s", deck.Line(name, deck.NameLimit), strings.Join(ids, ", "))
	default:
		return "", cmp.Or(failed, err)
	}
}

// Figures gives the usage of some sessions, or for nil of all once all is counted. It leaves out those that have none.
func (l *Ledger) Figures(ctx context.Context, sessions []string, each func(session string, usage *deck.SessionUsage) error) error {
	defer l.work.Add(1)
	var keys []Key
	for _, session := range sessions {
		keys = append(keys, conversationKey(session))
	}
	if sessions == nil {
		if err := l.catchUp(ctx, l.usage); err != nil {
			return err
		}
		if err := l.Store.Rollups(ctx, Filter{}, false, true, func(r Rollup) { keys = append(keys, r.Conversation) }); err != nil {
			return err
		}
	}
	slices.Sort(keys)
	for part := range slices.Chunk(slices.Compact(keys), 256) {
		conversations, err := l.Store.Conversations(ctx, part)
		for i := 0; err == nil && i < len(conversations); i++ {
			var usage *deck.SessionUsage
			if usage, err = l.usageOf(ctx, &conversations[i]); err == nil && len(usage.Sums) > 0 {
				err = each(usage.Session, usage)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) usageOf(ctx context.Context, c *Conversation) (*deck.SessionUsage, error) {
	usage := &deck.SessionUsage{Session: c.ID, Agent: c.Agent, Project: c.Project, Dir: c.Cwd, Title: c.view().Title, AgentCost: c.AgentCost}
	err := l.Store.Rollups(ctx, Filter{Conversation: c.Key}, true, false, func(r Rollup) {
		usage.Sums = append(usage.Sums, deck.QuarterSum{Quarter: r.Quarter, Model: r.Model, Tokens: r.Tokens, Responses: r.Responses, Unpriced: r.Unpriced, Cost: r.Cost})
	})
	slices.SortFunc(usage.Sums, func(a, b deck.QuarterSum) int {
		return cmp.Or(cmp.Compare(a.Quarter, b.Quarter), strings.Compare(a.Model, b.Model))
	})
	return usage, err
}
