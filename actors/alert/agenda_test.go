package alert

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
)

func TestWhatIsNews(t *testing.T) {
	dialog := deck.Event{Kind: deck.KindStatus, Source: deck.FromStatus, Status: deck.Waiting, Text: "dialog open"}
	rests := deck.Event{Kind: deck.KindStatus, Source: deck.FromStatus, Status: deck.Idle}
	budget := func(state deck.BudgetState) deck.Event {
		return deck.Event{Kind: deck.KindBudget, Source: deck.FromDeckd, Budget: &deck.BudgetAlert{State: state, Key: string(state), Inbox: true}}
	}
	for name, test := range map[string]func(w *world){
		"a request, once": func(w *world) {
			w.ask("a", "r1")
			w.want("5s phone: a needs you")
			if l := w.letters[0]; l.URL != "https://deck.test/#/request/r1" || l.Requests != 1 || l.Session != "a" {
				w.t.Errorf("got %+v", l)
			}
		},
		"a request answered within the grace period": func(w *world) {
			w.ask("a", "r1")
			time.Sleep(4 * time.Second)
			w.emit("a", deck.Event{Kind: deck.KindStatus, Source: deck.FromStatus, Status: deck.Working})
			w.want()
		},
		"the next request has its own grace period": func(w *world) {
			w.ask("a", "r1")
			time.Sleep(3 * time.Second)
			w.ask("a", "r2")
			w.answer("a", "r1")
			w.want("8s phone: a needs you")
		},
		"requests that one alert covered, and one that it did not": func(w *world) {
			w.ask("a", "r1")
			w.ask("a", "r2")
			w.want("5s phone: a needs you")
			w.answer("a", "r1")
			w.ask("a", "r3")
			w.want()
			w.ask("a", "r4")
			w.answer("a", "r2")
			w.want("5s phone: a needs you")
		},
		"a request that goes back to the terminal's dialog": func(w *world) {
			w.ask("a", "r1")
			w.emit("a", dialog)
			w.want("5s phone: a needs you")
			w.emit("a", deck.Event{Kind: deck.KindReleased, Source: deck.FromDeckd, RequestID: "r1"})
			w.want()
		},
		"a turn with 12 subagents": func(w *world) {
			var running []deck.Subagent
			for i := range 12 {
				running = append(running, deck.Subagent{ID: fmt.Sprint(i)})
				w.emit("a", deck.Event{Kind: deck.KindSubagentStart, Subagent: &running[i]})
			}
			for i := range running {
				w.emit("a", deck.Event{Kind: deck.KindReply, Text: fmt.Sprint(i), Remaining: running[i:]})
				time.Sleep(time.Minute)
				w.emit("a", deck.Event{Kind: deck.KindSubagentEnd, Subagent: &running[i]})
				w.do("a", deck.KindWake)
			}
			w.do("a", deck.KindReply)
			w.want("12m5s phone: a finished")
		},
		"a failure": func(w *world) {
			w.do("a", deck.KindError)
			w.want("5s phone: a failed")
		},
		"an ending that is seen, prompted again or closed in time": func(w *world) {
			for _, next := range []deck.Kind{deck.KindSeen, deck.KindPrompt, deck.KindEnd} {
				w.do("a", deck.KindPrompt, deck.KindReply)
				time.Sleep(4 * time.Second)
				w.do("a", next)
				w.want()
			}
		},
		"a whole turn in one commit": func(w *world) {
			w.do("a", deck.KindReply)
			w.want("5s phone: a finished")
			w.emit("a", deck.Event{Kind: deck.KindPrompt}, deck.Event{Kind: deck.KindReply, Text: "again"})
			w.want("5s phone: a finished")
		},
		"a turn that the person stopped, even if it ends by itself": func(w *world) {
			w.do("a", deck.KindInterrupt)
			w.want()
			w.do("a", deck.KindPrompt)
			w.emit("a", deck.Event{Kind: deck.KindStop, Source: deck.FromDeckd})
			w.do("a", deck.KindReply)
			w.want()
			w.do("a", deck.KindPrompt, deck.KindReply)
			w.want("5s phone: a finished")
		},
		"a menu that the person opens at rest": func(w *world) {
			w.do("a", deck.KindReply)
			w.want("5s phone: a finished")
			w.emit("a", dialog)
			w.want()
			w.emit("a", rests)
			w.want()
		},
		"a dialog that comes with the end of a turn": func(w *world) {
			w.do("a", deck.KindReply)
			time.Sleep(time.Second)
			w.emit("a", dialog)
			w.want("6s phone: a needs you")
		},
		"a late event": func(w *world) {
			w.emit("a", deck.Event{Kind: deck.KindReply, At: time.Now().Add(-2 * time.Minute)})
			w.want()
		},
		"a budget's warning and its cap": func(w *world) {
			for _, state := range []deck.BudgetState{deck.BudgetWarning, deck.BudgetExceeded} {
				w.emit("a", budget(state))
				w.want("5s phone: a has a budget alert")
				w.emit("a", budget(state))
				w.want()
			}
		},
		"a stall": func(w *world) {
			w.emit("a", deck.Event{Kind: deck.KindWatchdog, Source: deck.FromDeckd, Finding: deck.Stalled})
			w.want("5s phone: a may be stuck")
		},
		"nothing again after a restart": func(w *world) {
			w.work("b", "c")
			w.ask("a", "r1")
			w.do("b", deck.KindReply)
			w.emit("c", budget(deck.BudgetWarning))
			time.Sleep(6 * time.Second)
			w.restart()
			w.do("c", deck.KindToolStart)
			w.crash()
			w.want("5s phone: 1 session needs you, 1 has a budget alert, 1 finished")
		},
		"a restart within the grace period": func(w *world) {
			w.ask("a", "r1")
			w.restart()
			time.Sleep(10 * time.Second)
			w.crash()
			w.want("6s phone: a needs you")
		},
		"a simulated agent only chimes": func(w *world) {
			page := w.Listen("d2", true, true)
			w.do("pretend", deck.KindPrompt, deck.KindReply)
			if w.want(); len(page.Heard()) != 1 {
				w.t.Error("it did not chime")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.at(left)
				w.work("a")
				test(w)
			})
		})
	}
}

func TestABurstIsCoalescedButGoodNewsDelaysNoRequest(t *testing.T) {
	inWorld(t, func(w *world) {
		var ids []string
		for i := range 51 {
			ids = append(ids, fmt.Sprint("s", i))
		}
		w.at(left)
		w.work(ids...)
		for _, id := range ids[:50] {
			w.do(id, deck.KindReply)
			time.Sleep(200 * time.Millisecond)
		}
		w.want("7.4s phone: 13 sessions finished", "22.4s phone: 37 sessions finished")

		w.work("a", "b", "c")
		w.do("a", deck.KindReply)
		time.Sleep(4 * time.Second)
		w.ask("b", "r1")
		time.Sleep(4 * time.Second)
		w.ask("c", "r2")
		w.want("5s phone: a finished", "9s phone: b needs you", "24s phone: c needs you")
	})
}

func TestInAnyHistoryNoRequestIsToldTwiceAndNoneWaitsUntold(t *testing.T) {
	kinds := []deck.Kind{deck.KindPrompt, deck.KindReply, deck.KindError, deck.KindInterrupt, deck.KindSeen, deck.KindEnd}
	for seed := range uint64(60) {
		inWorld(t, func(w *world) {
			random := rand.New(rand.NewPCG(seed, 0))
			w.at([]Desk{typing, left, {}}[seed%3])
			for i := range 60 {
				session, _ := w.board.Session("a")
				switch roll := random.IntN(10); {
				case roll < 3:
					w.ask("a", fmt.Sprint("r", i))
				case roll < 6 && len(session.OpenRequests) > 0:
					w.answer("a", session.OpenRequests[random.IntN(len(session.OpenRequests))].ID)
				case roll == 6:
					w.restart()
				default:
					w.do("a", kinds[random.IntN(len(kinds))])
				}
				time.Sleep(time.Duration(1+random.IntN(1<<random.IntN(18))) * time.Millisecond)
				synctest.Wait()
			}
			w.ask("a", "last")
			time.Sleep(time.Hour)
			session, _ := w.board.Session("a")
			w.mu.Lock()
			defer w.mu.Unlock()
			pushed, reached := map[string]bool{}, len(session.OpenRequests) == 0
			for _, letter := range w.letters {
				if letter.URL == "" || letter.Request == "" {
					continue
				}
				if pushed[letter.Request] {
					w.t.Errorf("seed %d: %s was pushed twice", seed, letter.Request)
				}
				pushed[letter.Request], reached = true, reached || letter.At.After(session.Since)
			}
			if !reached {
				w.t.Errorf("seed %d: it has waited since %s, and the phone does not know", seed, session.Since)
			}
		})
	}
}
