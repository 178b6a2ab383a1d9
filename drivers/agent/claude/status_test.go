package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/watch"
)

func TestTheFileHasItsFullTimeAfterEachAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := statusWatch{doubts: watch.NewAgenda[string](), known: map[int]sessionFile{7: {Session: "s", Status: "waiting"}}}
		for _, state := range []deck.State{deck.Working, deck.Waiting, deck.Working} {
			time.Sleep(agent.AnswerLag / 3)
			w.placed(deck.Placement{Session: "s", State: state, Seat: deck.Seat{PID: 7}})
		}
		answered := time.Now()
		for len(w.doubts.Take()) == 0 {
			<-w.doubts.Ready()
		}
		if lag := time.Since(answered); lag != agent.AnswerLag {
			t.Errorf("a dialog is taken for a further one %s after the last answer", lag)
		}
	})
}

type allDoing struct {
	agent.Sessions
	activity deck.Activity
}

func (a allDoing) Live(string) (deck.SessionDetail, bool) {
	return deck.SessionDetail{Session: deck.Session{Activity: a.activity}}, true
}

func TestIdleBeforeASubagentWakesItsParentMustLast(t *testing.T) {
	for _, c := range []struct {
		activity deck.Activity
		age      time.Duration
		reported bool
	}{{deck.Thinking, statusSettle, true}, {deck.Delegating, time.Second, false}, {deck.Delegating, wakeSettle, true}} {
		synctest.Test(t, func(t *testing.T) {
			pid := os.Getpid()
			w := statusWatch{Statuses: &Statuses{Sessions: allDoing{activity: c.activity}}, dir: t.TempDir(), agenda: watch.NewAgenda[int](), known: map[int]sessionFile{pid: {Session: "s"}}}
			text := fmt.Appendf(nil, `{"sessionId":"s","status":"idle","statusUpdatedAt":%d}`, time.Now().Add(-c.age).UnixMilli())
			if err := os.WriteFile(filepath.Join(w.dir, fmt.Sprint(pid, ".json")), text, 0o600); err != nil {
				t.Fatal(err)
			}
			if reports := w.look(pid); (len(reports) > 0) != c.reported || w.agenda.Has(pid) == c.reported {
				t.Errorf("idle for %s while %s gives %+v", c.age, c.activity, reports)
			}
		})
	}
}
