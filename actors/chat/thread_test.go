package chat

import (
	"flag"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"deckd/actors/deck"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestAFollowerEndsWithTheNewestBlocksHoweverLateItReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := newConversation(Record{})
		f := &Follower{conversation: v, wake: make(chan struct{}, 1), behind: true}
		v.thread.followers = map[*Follower]struct{}{f: {}}
		v.thread.reset(deck.Thread{})
		var truth, copied []deck.Block
		take := func() {
			updates, _ := f.Take(t.Context())
			for _, update := range updates {
				i := slices.IndexFunc(copied, func(b deck.Block) bool { return b.ID == update.ID || update.Block != nil && b.ID == update.Block.ID })
				switch {
				case update.Type == deck.ThreadUpdate:
					copied = update.Thread.Blocks
				case update.Type == deck.TextUpdate:
					copied[i].Text += update.Text
				case i >= 0:
					copied[i] = *update.Block
				default:
					copied = append(copied, *update.Block)
				}
			}
			if len(copied) > len(truth) || len(copied) < min(len(truth), 3) || len(copied) > 0 && !reflect.DeepEqual(copied, truth[len(truth)-len(copied):]) {
				t.Fatalf("the follower has %+v, want the end of %+v", copied, truth)
			}
		}
		made := 0
		add := func(open bool) deck.Block {
			made++
			truth = append(truth, deck.Block{ID: strconv.Itoa(made), Open: open})
			return truth[len(truth)-1]
		}
		t.Repeat(map[string]func(*rapid.T){
			"take": func(*rapid.T) { take() },
			"stream": func(t *rapid.T) {
				v.thread.put(add(true))
				for range rapid.SampledFrom([]int{0, 3, maxPending + 1}).Draw(t, "tokens") {
					truth[len(truth)-1].Text += "é"
					v.thread.append(strconv.Itoa(made), "é")
				}
			},
			"read the store": func(t *rapid.T) {
				truth = truth[:max(len(truth)-rapid.IntRange(0, 2).Draw(t, "rewound"), 0)]
				for range rapid.IntRange(0, 5).Draw(t, "written") {
					add(false)
				}
				page := deck.Thread{Blocks: slices.Clone(truth[max(len(truth)-3, 0):])}
				if len(truth) > 3 {
					page.Before = "older"
				}
				v.thread.merge(page)
			},
		})
		take()
	})
}
