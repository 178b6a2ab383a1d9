package proceed

import (
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestTheResetIsTheErrorsOrElseTheLastFullWindows(t *testing.T) {
	noon := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	window := func(agent, pool string, outlook deck.Outlook, in time.Duration) deck.Limit {
		return deck.Limit{LimitReading: deck.LimitReading{Agent: agent, Pool: pool, ResetsAt: noon.Add(in)}, Outlook: outlook}
	}
	limits := []deck.Limit{
		window("codex", "", deck.OutlookFull, 20*time.Second), window("codex", "", deck.OutlookFull, time.Hour),
		window("codex", "spark", deck.OutlookFull, 9*time.Hour), window("claude", "", deck.OutlookRunsOut, 5*time.Hour),
	}
	for _, c := range []struct {
		agent        string
		minute, want time.Time
	}{
		{"codex", noon, noon.Add(20 * time.Second)},
		{"codex", time.Time{}, noon.Add(time.Hour)},
		{"claude", noon, noon.Add(time.Minute)},
		{"claude", time.Time{}, time.Time{}},
	} {
		if got := reset(Refusal{Minute: c.minute}, c.agent, limits); !got.Equal(c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
