package task_test

import (
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestAStreamingReplyOrAWorkingCommandIsNoStallForAWhile(t *testing.T) {
	for name, c := range map[string]struct {
		streams bool
		load    time.Duration // of the processor in each second
		stalls  []bool        // after 40 minutes, and after three hours
	}{
		"a reply":           {true, 0, []bool{false, true}},
		"a command":         {false, time.Second / 2, []bool{false, true}},
		"a command at rest": {false, time.Millisecond, []bool{true, true}},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				began := time.Now()
				r.CommandTime = func(int) time.Duration { return time.Since(began) / time.Second * c.load }
				r.play(func(turn) *deck.Event {
					return &deck.Event{Kind: deck.KindToolStart, Call: &deck.Call{ID: "1", Tool: "Bash"}, Seat: deck.Seat{PID: 1 << 30}}
				})
				id := r.start(deck.NewTask{})
				var stalls []bool
				for _, until := range []time.Duration{40 * time.Minute, 3 * time.Hour} {
					for time.Since(began) < until {
						if time.Sleep(5 * time.Minute); c.streams {
							r.with(func() { r.sink.Append("reply", "more") })
						}
					}
					stalls = append(stalls, strings.Contains(story(must(r.Get(r.t.Context(), id))), "worker.stalled"))
				}
				r.equal("stalls", stalls, c.stalls)
			})
		})
	}
}
