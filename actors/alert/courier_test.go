package alert

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
)

func (w *world) fail(channel string, err error) { w.set(func() { w.failures[channel] = err }) }

func TestEachChannelBacksOffAloneAndDropsWhatIsAnswered(t *testing.T) {
	inWorld(t, func(w *world) {
		w.at(left)
		w.add(deck.NewChannel{Name: "frozen"})
		w.add(deck.NewChannel{Name: "chat"})
		w.work("a")
		w.fail("chat", errors.New("it answered 502"))
		w.ask("a", "r1")
		time.Sleep(15 * time.Second)
		for _, c := range w.Channels()[2:] {
			if !c.Failing() || c.Queued != 1 || !strings.HasPrefix(c.LastError, "it ") {
				w.t.Errorf("got %+v", c)
			}
		}
		w.fail("chat", nil)
		w.want("5s phone: a needs you", "5s chat: refused", "7s chat: refused", "11s chat: refused", "19s chat: a needs you")
		if frozen := w.Channels()[2]; frozen.Queued != 0 || w.letters[0].ID != w.letters[4].ID {
			w.t.Errorf("got %+v after %+v", frozen, w.letters)
		}

		w.fail("chat", &Refusal{Why: "busy", RetryAfter: time.Minute})
		w.do("a", deck.KindReply)
		time.Sleep(90 * time.Second)
		w.do("a", deck.KindSeen)
		w.want("5s phone: a finished", "5s chat: refused", "1m5s chat: refused")

		w.fail("chat", &Refusal{Why: "forbidden", Final: true})
		w.do("a", deck.KindPrompt, deck.KindError)
		w.want("5s phone: a failed", "5s chat: refused")
	})
}

func TestAnOutageEndsInTwoAlertsAtMost(t *testing.T) {
	inWorld(t, func(w *world) {
		w.at(left)
		w.fail("phone", &Refusal{Why: "down", RetryAfter: 50 * time.Minute})
		for i := range 40 {
			w.do(fmt.Sprint("s", i), deck.KindPrompt, deck.KindReply)
			time.Sleep(time.Minute)
		}
		w.fail("phone", nil)
		w.want("5s phone: refused", "50m5s phone: s0 finished", "50m5s phone: 39 sessions finished")
	})
}

func TestASubscriptionLivesAsLongAsItsDeviceAndItsService(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx := w.t.Context()
		subscribe := func(device, endpoint string) {
			w.must(w.Subscribe(ctx, device, deck.PushSubscription{Endpoint: endpoint}))
		}
		_, _ = w.Remove(ctx, "phone")
		w.at(left)
		subscribe("d2", "https://push.test/1")
		subscribe("d1", "https://push.test/1") // The same browser, signed in anew.
		w.must(w.Mute(ctx, "d1", true))
		muted, loud := w.Listen("d1", false, true), w.Listen("d2", false, true)
		w.do("a", deck.KindPrompt, deck.KindReply)
		if w.want("5s d1: a finished"); !w.letters[0].Silent || !(<-muted.Heard()).Silent || (<-loud.Heard()).Silent {
			w.t.Error("the mute is not the one device's")
		}

		subscribe("d2", "https://push.test/2")
		w.fail("d2", &Refusal{Why: "gone", Final: true, Gone: true})
		w.set(func() { delete(w.devices, "d1") })
		w.Revoked(deck.Device{ID: "d1"})
		w.do("a", deck.KindPrompt, deck.KindReply)
		if w.want("5s d2: refused"); strings.Contains(string(w.saved), "push.test") || strings.Contains(string(w.saved), "d1") {
			w.t.Errorf("the store holds %s", w.saved)
		}

		w.fail("d2", nil)
		for i := range testsPerMinute + 1 {
			w.must(w.Unsubscribe(ctx, "d2"))
			subscribe("d2", fmt.Sprint("https://push.test/", i))
			if err := w.TestPush(ctx, "d2"); (deck.CodeOf(err) == deck.TooMany) != (i == testsPerMinute) {
				w.t.Errorf("test %d: %v", i, err)
			}
		}
	})
}
