package board_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/api/client"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func apply(t rapid.TB, copied *client.Board, messages [][]byte) (types []deck.PatchType) {
	for _, raw := range messages {
		message := client.Message{Raw: raw}
		if err := json.Unmarshal(raw, &message.Patch); err != nil {
			t.Fatalf("%s: %v", raw, err)
		}
		if message.Type != deck.SnapshotPatch && message.Seq != copied.Seq+1 {
			t.Fatalf("patch %d follows %d", message.Seq, copied.Seq)
		}
		if err := copied.Apply(message); err != nil {
			t.Fatal(err)
		}
		types = append(types, message.Type)
	}
	return types
}

func session(id string, state deck.State) *deck.SessionDetail {
	return &deck.SessionDetail{Session: deck.Session{ID: id, State: state, Can: []deck.Ability{}}}
}

func TestAClientThatReconnectsAtAnyPointHasTheBoard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, copied, open := board.New(), &client.Board{}, map[string][]deck.Request{}
		for i := range rapid.IntRange(1, 40).Draw(t, "steps") {
			id := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "id")
			s := session(id, rapid.SampledFrom(deck.Idle.Values()).Draw(t, "state"))
			s.Title, s.Unseen = rapid.SampledFrom([]string{"", `"<x>"`}).Draw(t, "title"), rapid.Bool().Draw(t, "unseen")
			s.ContextUsed, s.Since = rapid.IntRange(0, 1).Draw(t, "context"), time.Unix(int64(i/3), 0).UTC()
			s.Subagents = rapid.SampledFrom([][]deck.Subagent{nil, {{ID: "1"}}, {{ID: "2", Name: "x"}, {ID: "1"}}}).Draw(t, "subagents")
			var changed []deck.Request
			for _, request := range open[id] {
				request.Status = deck.Sent
				changed = append(changed, request)
			}
			if s.State == deck.Waiting {
				s.OpenRequests = []deck.Request{{ID: fmt.Sprint("r", i), Session: id, Status: deck.Open}}
			}
			open[id] = s.OpenRequests
			b.Update(s, append(changed, s.OpenRequests...))
			if rapid.Bool().Draw(t, "offline") {
				continue
			}
			follower := b.Follow(copied.Seq)
			apply(t, copied, follower.Take(nil))
			follower.Close()
			want := &client.Board{}
			apply(t, want, b.Follow(0).Take(nil))
			if !reflect.DeepEqual(copied, want) {
				t.Fatalf("got  %+v\nwant %+v", copied, want)
			}
		}
	})
}

func TestAClientThatCannotResumeGetsOneSnapshot(t *testing.T) {
	b, copied := board.New(), &client.Board{}
	slow := b.Follow(0)
	apply(t, copied, slow.Take(nil))
	for i := range 10_000 {
		b.Update(session("s", []deck.State{deck.Idle, deck.Working}[i%2]), nil)
	}
	for name, follower := range map[string]*board.Follower{"slow": slow, "from another run": b.Follow(5), "from the future": b.Follow(1 << 53)} {
		if got := apply(t, copied, follower.Take(nil)); len(got) != 1 || got[0] != deck.SnapshotPatch {
			t.Errorf("%s: got %d messages", name, len(got))
		}
	}
}

func TestPatchesCarryOnlyWhatChanged(t *testing.T) {
	b := board.New()
	b.Update(session("s", deck.Idle), nil)
	follower := b.Follow(0)
	follower.Take(nil)
	b.Update(session("s", deck.Idle), nil)
	waiting := session("s", deck.Waiting)
	long := strings.Repeat("x", 4000)
	waiting.OpenRequests = []deck.Request{{ID: "r", Status: deck.Open, Summary: long, RequestDetail: deck.RequestDetail{Diff: long}}}
	b.Update(waiting, waiting.OpenRequests)
	got := follower.Take(nil)
	if len(got) != 2 || !strings.HasSuffix(string(got[0]), `,"type":"session","id":"s","state":"waiting"}`) || len(got[1]) > 500 {
		t.Fatalf("got %s", got)
	}
}
