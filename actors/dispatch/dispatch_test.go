package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
)

type placements map[string]Placement

func (p placements) Placement(_ context.Context, key string) (Placement, error) { return p[key], nil }

func (p placements) Place(_ context.Context, key string, placement Placement) (Placement, error) {
	p[key] = cmp.Or(p[key], placement)
	return p[key], nil
}

func orderAmong(offers map[string]deck.TaskOffer, add func(string) error, names ...string) Order {
	order := Order{
		Ask: func(ctx context.Context, m deck.Machine) (deck.TaskOffer, error) {
			if offer, answers := offers[m.Name]; answers {
				return offer, nil
			}
			<-ctx.Done()
			return deck.TaskOffer{}, errors.New("silent")
		},
		Add: func(_ context.Context, m deck.Machine, _ string) (deck.TaskDetail, error) {
			return deck.TaskDetail{}, add(m.Name)
		},
	}
	for _, name := range names {
		order.Machines = append(order.Machines, deck.Machine{ID: name, Name: name})
	}
	return order
}

func TestARepeatFollowsAnUnansweredTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := Dispatcher{Store: placements{}}
		offers := map[string]deck.TaskOffer{"a": {Busy: 2, Places: 3}, "b": {Busy: 2, Places: 8}, "full": {Holding: "no room"}}
		var sent []string
		order := orderAmong(offers, func(to string) error { sent = append(sent, to); return errors.New("unanswered") }, "a", "b", "full", "frozen")
		for _, order.Key = range []string{"one", "one", "two"} {
			_, _ = d.Dispatch(t.Context(), order)
			offers["b"] = offers["full"]
		}
		if !slices.Equal(sent, []string{"b", "b", "a"}) {
			t.Errorf("they went to %q", sent)
		}
		order.Key, order.Machines = "three", order.Machines[2:]
		if _, err := d.Dispatch(t.Context(), order); err == nil || !strings.HasSuffix(err.Error(), "full: no room\nfrozen: silent") {
			t.Errorf("got %v", err)
		}
	})
}

func TestTasksThatComeAtOnceAreSpread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d Dispatcher
		var all sync.WaitGroup
		sent := make(chan string, 4)
		order := orderAmong(map[string]deck.TaskOffer{"a": {Places: 3}, "b": {Places: 3}}, func(to string) error {
			time.Sleep(time.Second)
			sent <- to
			return nil
		}, "a", "b")
		for range 4 {
			all.Go(func() { _, _ = d.Dispatch(t.Context(), order) })
		}
		all.Wait()
		if got := <-sent + <-sent + <-sent + <-sent; strings.Count(got, "a") != 2 {
			t.Errorf("they went to %s", got)
		}
	})
}
