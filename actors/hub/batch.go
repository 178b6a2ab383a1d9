package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// MaxSessions bounds the live sessions of one worker.
const MaxSessions = 10_000

// takeBatches shows each batch at once, and stores it afterwards: the worker's store is the one that counts.
func (l *link) takeBatches(ctx context.Context) error {
	for {
		var batch wire.Batch
		size, err := l.feed.Read(&batch)
		if err == nil {
			err = checkBatch(&batch)
		}
		if err != nil {
			return err
		}
		l.heard.Store(&reading{batch.Clock, time.Now()})
		news := News{Tasks: dressTasks(&l.worker, batch.Tasks), Live: batch.Live}
		for _, view := range batch.Sessions {
			news.Sessions = append(news.Sessions, Dress(&l.worker, view))
		}
		if batch.Live != nil {
			slices.Sort(*batch.Live)
		}
		if news.Sessions != nil || news.Tasks != nil || news.Live != nil {
			l.publish(news)
		}
		if l.Board.CountRelayed(l.worker.ID) > MaxSessions {
			l.publish(News{Live: &[]string{}}) // Or each new link could add more, and none would get as far as its list of live ones.
			return errors.Join(fmt.Errorf("it has over %d live sessions", MaxSessions), l.queue(ctx, wire.Batch{Live: &[]string{}}, 0))
		}
		if err := l.queue(ctx, batch, size); err != nil {
			return err
		}
	}
}

func checkBatch(batch *wire.Batch) error {
	valid := true
	for _, view := range batch.Sessions {
		valid = valid && deck.ValidID(view.ID) && !slices.ContainsFunc(view.Open, func(r deck.Request) bool { return !deck.ValidID(r.ID) })
	}
	for _, event := range batch.Events {
		valid = valid && deck.ValidID(event.ID) && deck.ValidID(event.Session) && len(event.Data) > 0 && event.Data[0] == '{'
	}
	if !valid {
		return errors.New("it has sent a malformed id or event")
	}
	return errors.Join(fitBatch(batch), checkAlerts(batch))
}

// abilityNeeds are the scopes that abilities take, where that is not act.
var abilityNeeds = map[deck.Ability]deck.Scope{
	deck.CanPeek: deck.ScopeView, deck.CanAttach: deck.ScopeView, deck.CanAnswer: deck.ScopeAnswer, deck.CanStop: deck.ScopeAnswer, deck.CanFocus: deck.ScopeAnswer,
}

// Dress makes a worker's view the hub's: with its name for the machine, its clock, and only the abilities that it is allowed.
func Dress(m *deck.Machine, view wire.View) wire.View {
	s := &view.Session
	s.Relayed = true
	if s.Machine, s.Unreachable = m.Name, !m.Reachable; view.Gone {
		s.State = deck.Ended
	}
	s.Can = slices.DeleteFunc(append([]deck.Ability{}, s.Can...), func(ability deck.Ability) bool {
		need, known := abilityNeeds[ability]
		return !m.Reachable || known && !m.Allow.Includes(need) || !known && !m.Allow.Includes(deck.ScopeAct)
	})
	view.Open = slices.Clone(view.Open)
	times := []*time.Time{&s.StartedAt, &s.SeatedAt, &s.Since, &s.UpdatedAt, &s.ContinuesAt}
	for i := range view.Open {
		if !m.Allow.Includes(deck.ScopeAct) {
			view.Open[i].Editable, view.Open[i].Grants = false, nil
		}
		times = append(times, &view.Open[i].OpenedAt, &view.Open[i].ExpiresAt)
	}
	for _, at := range times {
		if !at.IsZero() {
			*at = at.Add(-time.Duration(m.SkewMillis) * time.Millisecond)
		}
	}
	fitTimes(times...)
	return view
}
