package digest

import (
	"context"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
)

type moments []deck.Moment

func (m moments) Moments(_ context.Context, _ time.Time, each func(deck.Moment)) error {
	for _, moment := range m {
		each(moment)
	}
	return nil
}

func TestTheDigestPutsWhatNeedsAPersonFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ago := func(minutes time.Duration) time.Time { return time.Now().Add(-minutes * time.Minute) }
		const standIn = "codex-start-22555-1799038099"
		known := map[string]deck.SessionDetail{
			"asks":      {Session: deck.Session{State: deck.Waiting, Since: ago(90)}, OpenRequests: []deck.Request{{ID: "r", Summary: "make\ndeploy"}}},
			"failed":    {Session: deck.Session{State: deck.Ended}, Failure: "HTTP 429"},
			"recovered": {Session: deck.Session{State: deck.Idle, LastReply: "Fixed."}, Failure: "HTTP 500"},
			"busy":      {Session: deck.Session{State: deck.Working, Since: ago(5), ToolSummary: "go test"}},
			standIn:     {Session: deck.Session{State: deck.Ended, UpdatedAt: ago(30)}},
			"before":    {Session: deck.Session{State: deck.Idle, UpdatedAt: ago(61)}},
		}
		live := board.New()
		for id, session := range known {
			session.ID = id
			live.Update(&session, nil)
		}
		cost := deck.Totals{Responses: 1, CostUSD: new(2.0)}
		d := Digest{
			Board: live,
			Store: moments{
				{Session: "recovered", Outcome: deck.OutcomeWaiting, At: ago(50), Waited: time.Hour},
				{Session: "recovered", Outcome: deck.OutcomeFailed, At: ago(40)},
				{Session: "failed", Outcome: deck.OutcomeFinished, At: ago(30)},
				{Session: standIn, Outcome: deck.OutcomeWaiting, At: ago(30), Waited: time.Minute},
				{Session: "removed", Outcome: deck.OutcomeFinished, At: ago(30)},
				{Session: "failed", Outcome: deck.OutcomeFailed, At: ago(20)},
				{Session: "recovered", Outcome: deck.OutcomeFinished, At: ago(10)},
			},
			Find: func(_ context.Context, id string) (deck.SessionDetail, error) {
				if session, ok := known[id]; ok {
					return session, nil
				}
				return deck.SessionDetail{}, deck.Errorf(deck.NotFound, "unknown")
			},
			Rested: func(context.Context, time.Time) ([]deck.Task, error) {
				return []deck.Task{{ID: "1", Status: deck.TaskDone}, {ID: "2", Status: deck.TaskDone, Racing: true}, {ID: "3", Status: deck.TaskBlocked}}, nil
			},
			Spent: func(_ context.Context, since time.Time) (deck.UsageReport, time.Time, error) {
				return deck.UsageReport{Rows: []deck.UsageRow{
					{Key: "unwatched", Agent: "codex", Project: "/work/shop", Totals: cost}, {Key: "before", Agent: "codex", Totals: cost},
				}}, since, nil
			},
		}
		got, err := d.Since(t.Context(), ago(60))
		want := []deck.DigestRow{
			{Session: "asks", Outcome: deck.OutcomeWaiting, At: ago(90), Summary: "make deploy", Tally: deck.Tally{Waits: 1, WaitedMillis: 60 * 60_000}},
			{Session: "failed", Outcome: deck.OutcomeFailed, At: ago(20), Summary: "HTTP 429", Tally: deck.Tally{Finished: 1, Failed: 1}},
			{Session: "recovered", Outcome: deck.OutcomeFinished, At: ago(10), Summary: "Fixed.", Tally: deck.Tally{Finished: 1, Failed: 1, Waits: 1, WaitedMillis: 10 * 60_000}},
			{Session: "busy", Outcome: deck.OutcomeWorking, At: ago(5), Summary: "go test"},
			{Session: "unwatched", Outcome: deck.OutcomeRan, Agent: "codex", Project: "shop", Cost: cost},
		}
		if err != nil || !reflect.DeepEqual(got.Sessions, want) || got.Tally != (deck.Tally{Finished: 2, Failed: 2, Waits: 2, WaitedMillis: 70 * 60_000}) {
			t.Errorf("got %+v, %v", got, err)
		}
		if len(got.Tasks) != 2 || got.Tasks[0].ID != "3" || got.Tasks[1].ID != "1" {
			t.Errorf("the tasks are %+v", got.Tasks)
		}
	})
}

func TestSince(t *testing.T) {
	now := time.Date(2026, 9, 2, 10, 0, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]time.Duration{
		"": 24 * time.Hour, "90m": 90 * time.Minute, "3d": 72 * time.Hour, "2026-09-02": 10 * time.Hour, "2026-09-02T07:00:00.000Z": time.Hour,
		"soon": 0, "-1h": 0, "2026-09-03": 0, "0001-01-01": 0,
	} {
		if since, err := ParseSince(text, now); (err != nil) != (want == 0) || err == nil && now.Sub(since) != want {
			t.Errorf("%q gives %v, %v", text, since, err)
		}
	}
}
