package board

import (
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
)

func TestATaskComesToTheInboxAndTheStreamAtItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New()
		before := b.log.last
		for _, id := range []string{"1", "2"} {
			b.UpdateTask(&deck.Task{ID: id, Needs: "blocked", NeedsAt: time.Now().Add(time.Minute)})
		}
		b.UpdateTask(&deck.Task{ID: "2"})
		if notices := b.Inbox().Notices; len(notices) != 0 {
			t.Errorf("before its time the inbox has %+v", notices)
		}
		time.Sleep(time.Hour)
		if notices := b.Inbox().Notices; len(notices) != 1 || notices[0].ID != "task-1" || b.log.last != before+1 {
			t.Errorf("the inbox has %+v after %d patches", notices, b.log.last-before)
		}
	})
}
