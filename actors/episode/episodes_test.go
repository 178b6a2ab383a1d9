package episode_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/ledger"
	"deckd/drivers/store"
	"deckd/drivers/store/storetest"
)

func used(at float64, model string, output int64, usd float64) ledger.Rollup {
	sum := ledger.Rollup{Cell: ledger.Cell{Quarter: minute(at).Unix() / 900, Model: model}, Tokens: deck.Tokens{Output: output}, Responses: 1, Cost: deck.Dollars(usd)}
	if usd == 0 {
		sum.Unpriced = 1
	}
	return sum
}

func TestCostAndModelFollowTheLedger(t *testing.T) {
	w := newWorld(t)
	w.write("s", prompt(0, "a"), reply(20), prompt(60, "b"), reply(61), prompt(120, "c"), reply(121))
	want := func(want string, usage ...ledger.Rollup) {
		t.Helper()
		w.transcripts["s"].usage = usage
		w.transcripts["s"].edition.Cost++
		w.restart()
		got := ""
		for _, e := range w.list("s") {
			if got += " " + e.Model + ":"; e.CostUSD != nil {
				got += fmt.Sprint(*e.CostUSD)
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	want(" opus:3.5 mixed: :", used(0, "opus", 90, 1), used(15, "opus", 90, 2), used(15, "haiku", 20, 0.5), used(60, "opus", 50, 1), used(60, "new", 50, 0))
	w.transcripts["s"].given = 0
	want(" opus:3 mixed:3 :", used(0, "opus", 90, 1), used(30, "opus", 9, 2), used(60, "opus", 50, 1), used(60, "new", 50, 2))
	if w.transcripts["s"].given > 0 {
		t.Error("new prices had the transcript read again")
	}
}

func TestAnEpisodeOutlivesItsTranscriptAndItsUsage(t *testing.T) {
	w := newWorld(t)
	w.see("s", event(deck.KindPrompt, minute(0), "a"), event(deck.KindReply, minute(1), "Done."))
	w.write("s", prompt(0, "a"), reply(1))
	w.transcripts["s"].usage = []ledger.Rollup{used(0, "opus", 90, 2)}
	w.list("s")
	delete(w.transcripts, "s")
	w.restart()
	if e := w.want(t, "s", "a: 1, idle")[0]; e.CostUSD == nil || *e.CostUSD != 2 || e.Model != "opus" {
		t.Errorf("it is %+v", e)
	}
	if read, _, err := w.Reclassify(t.Context()); read != 0 || err != nil {
		t.Errorf("reclassify counts %d episodes as read again: %v", read, err)
	}
}

func TestASessionThatEndsDuringASlowReadingIsReadAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.see("s", event(deck.KindPrompt, time.Now(), "a"), event(deck.KindReply, time.Now(), "Done."))
		w.write("s")
		w.transcripts["s"].fault = func() error {
			time.Sleep(time.Second)
			w.transcripts["s"].fault = nil
			w.Stir(deck.Placement{Session: "s", State: deck.Ended, Ended: true})
			return nil
		}
		w.want(t, "s", "a: 1, open")
		before := w.Work()
		if check(w.CatchUp(t.Context())); w.Work() == before {
			t.Error("the ended session was left to rest")
		}
	})
}

func TestAReadingWithLessTakesNothingAway(t *testing.T) {
	w := newWorld(t)
	whole := []deck.Block{prompt(0, "a"), call(1), reply(2), prompt(3, "b"), reply(4)}
	w.see("s", event(deck.KindPrompt, minute(0), "a"), event(deck.KindReply, minute(2), "Done."))
	w.write("s", whole...)
	id := w.want(t, "s", "a: 2, idle")[0].ID
	must(w.Label(t.Context(), id, deck.ThumbsDown, "slow"))
	for name, left := range map[string][]deck.Block{"its start": whole[:3], "its end": whole[3:], "nothing": nil} {
		w.change("s", func(t *transcript) { t.blocks = left })
		if _, _, err := w.Reclassify(t.Context()); err != nil {
			t.Fatal(err)
		}
		if e := w.want(t, "s", "a: 2, idle")[0]; e.ID != id || e.Label != deck.ThumbsDown || len(must(w.Get(t.Context(), id)).Exchanges) != 0 {
			t.Errorf("with %s left, it is %+v", name, e)
		}
	}
}

func TestATranscriptTakesOverFromEvents(t *testing.T) {
	w := newWorld(t)
	w.see("s", event(deck.KindPrompt, minute(0.01), "a"), event(deck.KindReply, minute(0.99), "Done."), event(deck.KindEnd, minute(2), deck.Cleared))
	must(w.Tag(t.Context(), w.want(t, "s", "a: 1, clear")[0].ID, deck.Planning))
	must(w.Label(t.Context(), "s", deck.ThumbsUp, ""))
	w.write("s", prompt(0, "a"), reply(1))
	if e := w.want(t, "s", "a: 1, clear")[0]; e.Label != deck.ThumbsUp || e.Category != deck.Planning || must(w.Story(t.Context(), e.ID)).Sparse {
		t.Errorf("it is %+v", e)
	}
}

func TestEventsAloneMakeEpisodes(t *testing.T) {
	w := newWorld(t)
	keyed := func(at float64, text, key string) deck.Event {
		return deck.Event{Kind: deck.KindPrompt, At: minute(at), Text: text, Key: key}
	}
	tool := func(kind deck.Kind, at float64, id string, result deck.Result) deck.Event {
		return deck.Event{Kind: kind, At: minute(at), Call: &deck.Call{ID: id, Tool: "Bash", Summary: "go test ./secret", Activity: deck.Running, Result: result}}
	}
	w.see("s", keyed(0, "first", "1"), tool(deck.KindToolStart, 1, "c", ""), keyed(30, "also", "1"), tool(deck.KindToolEnd, 31, "c", deck.Failed),
		event(deck.KindReply, minute(32), "Done."), keyed(33, "lost stop", "2"), keyed(34, "again", "3"), event(deck.KindInterrupt, minute(35), ""),
		event(deck.KindEnd, minute(36), "exited"), event(deck.KindStart, minute(37), "resume"), keyed(38, "secret", "4"), tool(deck.KindToolEnd, 39, "d", deck.Failed),
		event(deck.KindReply, minute(40), "Done."))
	list := w.want(t, "s", "first: 3, session_end", "secret: 1, idle")
	h := must(w.Health(t.Context(), episode.Filter{Since: dawn})).Agents[0]
	if list[0].Calls != 1 || h.Sparse != 2 || h.WithReply != 2 || !maps.Equal(h.Closed, map[string]int{"hook": 3, "next_prompt": 1}) ||
		!maps.Equal(h.Endings, map[string]int{"reply": 2, "stopped": 1, "unfinished": 1}) {
		t.Errorf("%d calls, and the health is %+v", list[0].Calls, h)
	}

	check(w.store.Expire(t.Context(), &deck.Pruning{Applied: true, Before: minute(100)}))
	for range 2 {
		after := must(w.Export(t.Context(), episode.Filter{}))
		if text := fmt.Sprintf("%+v", after); len(after) != 2 || after[0].ID != list[1].ID || after[0].Calls != 1 || strings.Contains(text, "secret") {
			t.Errorf("after their bodies expired: %s", text)
		}
		if _, _, err := w.Reclassify(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestABadTranscriptStopsNothing(t *testing.T) {
	w := newWorld(t)
	for _, session := range []string{"good", "fails", "panics"} {
		w.write(session, prompt(0, "a"), reply(1))
	}
	w.transcripts["fails"].fault = func() error { return errors.New("input/output error") }
	w.transcripts["panics"].fault = func() error { panic("a bug") }
	w.want(t, "", "a: 1, idle")
	if w.list(""); len(w.problems.List()) != 1 || w.problems.List()[0].Count != 2 {
		t.Errorf("the problems are %+v, want one for each session", w.problems.List())
	}
	w.transcripts["fails"].fault, w.transcripts["panics"].fault = nil, nil
	w.restart()
	w.want(t, "", "a: 1, idle", "a: 1, idle", "a: 1, idle")
}

func TestEpisodesCloseByThemselves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		var heard atomic.Int64
		w.Observe(func() { heard.Add(1) })
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() { check(w.Serve(ctx)) }()
		after := func(wait time.Duration, session string, want ...string) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			if got := outline(must(w.List(ctx, episode.Filter{Session: session}))); !slices.Equal(got, want) {
				t.Fatalf("%s has %q, want %q", session, got, want)
			}
		}
		w.write("history", prompt(0, "old"), reply(1))
		for _, session := range []string{"ends", "rests", "waits"} {
			w.see(session, event(deck.KindPrompt, time.Now(), "Make the importer give up"))
		}
		w.see("ends", event(deck.KindReply, time.Now(), "It does."), event(deck.KindEnd, time.Now(), "exited"))
		w.see("rests", event(deck.KindReply, time.Now(), "It does."))
		after(5*time.Second, "ends", "Make the importer give up: 1, session_end")
		if heard.Load() != 1 {
			t.Errorf("the observer heard of %d closings", heard.Load())
		}
		after(9*time.Minute, "history")
		after(time.Minute, "history", "old: 1, idle")
		after(0, "rests", "Make the importer give up: 1, open")
		after(5*time.Minute, "rests", "Make the importer give up: 1, idle")
		after(3*time.Hour, "waits", "Make the importer give up: 1, open")
		w.see("waits", event(deck.KindReply, time.Now(), "It does."))
		after(16*time.Minute, "waits", "Make the importer give up: 1, idle")
		idle := w.Work()
		if time.Sleep(24 * time.Hour); w.Work() != idle {
			t.Error("it went on reading with nothing open")
		}
	})
}

func TestVerdictsAndQueries(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) { testVerdictsAndQueries(t, newWorld(t)) })
	t.Run("postgres", func(t *testing.T) {
		url := storetest.Postgres(t)
		testVerdictsAndQueries(t, worldOn(t, must(store.OpenPostgres(t.Context(), url))))
		history := must(store.OpenPostgresHistory(t.Context(), url))
		defer history.Close()
		must(history.SharedPrompts(t.Context(), 1, dawn))
	})
}

func testVerdictsAndQueries(t *testing.T, w *world) {
	ctx := t.Context()
	w.write("abc", prompt(0, "First\x00 piece of work"), call(1), reply(2), prompt(60, "Second piece"), call(61), reply(62))
	w.write("abd", prompt(120, "Third piece"), call(121), reply(122))
	w.see("live", event(deck.KindPrompt, time.Now(), "Under way"))
	ids := []string{}
	for _, e := range w.list("") {
		ids = append(ids, e.ID)
	}
	want := func(filter episode.Filter, indexes ...int) {
		t.Helper()
		var got []int
		for _, e := range must(w.List(ctx, filter)) {
			got = append(got, slices.Index(ids, e.ID))
		}
		if !slices.Equal(got, indexes) || filter.Limit == 0 && must(w.Count(ctx, filter)) != len(got) {
			t.Errorf("%+v chooses %v, want %v", filter, got, indexes)
		}
	}
	want(episode.Filter{Before: ids[2], Limit: 1}, 1)
	want(episode.Filter{Project: "app", Since: minute(30), Until: minute(200)}, 2, 1)
	want(episode.Filter{Project: "/nowhere/app", Agent: "claude", Session: "abc"}, 1, 0)
	want(episode.Filter{Only: episode.Backlog}, 2, 1, 0)

	third := must(w.Get(ctx, "abd"))
	check(w.Park(ctx, ids[0], "it failed", time.Now().Add(time.Hour)))
	check(w.Park(ctx, ids[1], "it failed", time.Now().Add(-time.Hour)))
	check(w.Judged(ctx, ids[2], deck.Judgment{Score: 0.8, Turns: 1, Category: third.Category}))
	want(episode.Filter{Only: episode.Backlog}, 1)
	want(episode.Filter{Only: episode.Parked}, 0)
	want(episode.Filter{Only: episode.Judged}, 2)
	must(w.Label(ctx, ids[1][:8], deck.ThumbsDown, "no"))
	must(w.Tag(ctx, "abd", deck.Coordinating))
	want(episode.Filter{Only: episode.Labelled, Band: deck.FailBand}, 1)
	want(episode.Filter{Only: episode.Backlog, Category: deck.Coordinating}, 2)

	w.write("abd", prompt(123, "And more"), reply(124))
	w.restart()
	w.list("")
	if grown := must(w.Get(ctx, ids[2])); grown.JudgeScore != nil || len(grown.Judgments) != 1 || grown.Category != deck.Coordinating || len(grown.Exchanges) != 2 {
		t.Errorf("after it grew: %+v", grown)
	}
	var seconds []float64
	check(w.Marks(ctx, episode.Filter{Agent: "claude"}, func(m episode.Mark) { seconds = append(seconds, m.Seconds) }))
	if slices.Sort(seconds); !slices.Equal(seconds, []float64{120, 120, 180}) {
		t.Errorf("the marks have the times %v", seconds)
	}
	for name, code := range map[string]deck.Code{"abx": deck.NotFound, "": deck.NotFound, "ab": deck.Invalid, "%\x00": deck.NotFound} {
		if _, err := w.Get(ctx, name); deck.CodeOf(err) != code {
			t.Errorf("Get(%q): %v, want %s", name, err, code)
		}
	}
}
