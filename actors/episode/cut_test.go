package episode_test

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/actors/ledger"
	"deckd/actors/task"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func stopped(at float64) deck.Block { return block(deck.NoticeBlock, minute(at), deck.StoppedNotice) }

func in(dir string, prompt deck.Block) deck.Block {
	prompt.Dir = dir
	return prompt
}

func TestCuts(t *testing.T) {
	w := newWorld(t)
	for name, c := range map[string]struct {
		blocks []deck.Block
		want   []string
	}{
		"a gap counts from the end of a turn": {
			[]deck.Block{prompt(0, "a"), call(1), reply(40), prompt(54.9, "b"), reply(55), prompt(70, "c"), reply(71)}, []string{"a: 2, idle", "c: 1, idle"},
		},
		"a late steering message stays in its turn": {[]deck.Block{prompt(0, "a"), call(1), steer(30, "b"), reply(31)}, []string{"a: 1, idle"}},
		"a command without work is no turn and bridges no gap": {
			[]deck.Block{prompt(0, "a"), reply(1), prompt(10, "/model x"), block(deck.NoticeBlock, minute(10), "Set."), prompt(11, "!ls"), prompt(20, "b"), reply(21)},
			[]string{"a: 1, idle", "b: 1, idle"},
		},
		"a command with work is a turn": {[]deck.Block{prompt(0, "/review"), reply(1)}, []string{"/review: 1, idle"}},
		"a clear cuts":                  {[]deck.Block{prompt(0, "a"), reply(1), prompt(2, "/clear"), prompt(3, "b"), reply(4)}, []string{"a: 1, clear", "b: 1, idle"}},
		"another project cuts, and a folder below the session's does not": {
			[]deck.Block{in("/nowhere/app", prompt(0, "a")), reply(1), in("/nowhere/app/web", prompt(2, "b")), reply(3), in("/nowhere/apple", prompt(4, "c")), reply(5)},
			[]string{"a: 2, session_end", "c: 1, idle"},
		},
		"commands alone are no episode": {[]deck.Block{prompt(0, "/clear"), prompt(1, "/exit")}, nil},
		"a block without a time cuts nothing": {
			[]deck.Block{prompt(0, "a"), reply(1), block(deck.UserBlock, time.Time{}, "b"), reply(2), block(deck.ReplyBlock, time.UnixMilli(1<<60), "x"), reply(3)},
			[]string{"a: 2, idle"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w.write(name, c.blocks...)
			w.want(t, name, c.want...)
		})
	}
}

func TestTurnsSayHowTheyEnded(t *testing.T) {
	w := newWorld(t)
	w.write("s", prompt(0, "a"), call(1), steer(1.5, "faster"), reply(2), prompt(3, "b"), stopped(4), call(4),
		prompt(5, "c"), block(deck.ErrorBlock, minute(6), "401"), prompt(7, "d"), reply(7.5), call(8))
	if e := w.want(t, "s", "a: 4, idle")[0]; e.Seconds != 300 || e.Calls != 3 {
		t.Errorf("%v s and %d calls, want 300 and 3", e.Seconds, e.Calls)
	}
	var got []string
	for _, turn := range must(w.Story(t.Context(), "s")).Exchanges {
		got = append(got, fmt.Sprint(turn.N, turn.Ending, len(turn.Blocks)))
	}
	if want := []string{"1reply3", "2stopped1", "3error1", "4unfinished2"}; !slices.Equal(got, want) {
		t.Errorf("the turns are %q, want %q", got, want)
	}
}

func conversations() *rapid.Generator[[]deck.Block] {
	return rapid.Custom(func(t *rapid.T) (blocks []deck.Block) {
		at := 0.0
		for i := range rapid.IntRange(1, 25).Draw(t, "blocks") {
			at += rapid.SampledFrom([]float64{0.001, 0.1, 0.1, 1, 14.9, 15, 200}).Draw(t, "pause")
			next := rapid.SampledFrom([]deck.Block{
				prompt(at, fmt.Sprint("prompt ", i)), prompt(at, fmt.Sprint("prompt ", i)), prompt(at, "/model"), prompt(at, "/clear"), steer(at, "also"),
				call(at), reply(at), reply(at), stopped(at), block(deck.ErrorBlock, minute(at), "429"), block(deck.ThinkingBlock, minute(at), "Hm."),
			}).Draw(t, "block")
			next.ID = fmt.Sprint(i)
			blocks = append(blocks, next)
		}
		return blocks
	})
}

func TestLiveReadingsGiveWhatHistoryDoes(t *testing.T) {
	live, past, sessions := newWorld(t), newWorld(t), 0
	rapid.Check(t, func(t *rapid.T) {
		sessions++
		session, blocks := fmt.Sprint("s", sessions), conversations().Draw(t, "conversation")
		var labelled []string
		for _, b := range blocks {
			live.write(session, b)
			switch rapid.IntRange(0, 11).Draw(t, "then") {
			case 0:
				live.restart()
			case 1, 2:
				live.list(session)
			case 3:
				if list := live.list(session); len(list) > 0 {
					labelled = append(labelled, must(live.Label(t.Context(), list[len(list)-1].ID, deck.ThumbsUp, "")).ID)
				}
			}
		}
		past.write(session, blocks...)
		want := past.list(session)
		for _, id := range labelled {
			must(past.Label(t.Context(), id, deck.ThumbsUp, ""))
		}
		if got, want := live.list(session), past.list(session); !reflect.DeepEqual(got, want) {
			t.Fatalf("live:\n%+v\nfrom history:\n%+v", got, want)
		}
		for i := 1; i < len(want); i++ {
			if gap := want[i].StartedAt.Sub(want[i-1].EndedAt); gap < deck.EpisodeGap && want[i-1].Boundary != deck.AtClear {
				t.Fatalf("two episodes are only %s apart: %q", gap, outline(want))
			}
		}
		delete(live.transcripts, session)
		delete(past.transcripts, session)
	})
}

func TestOnlyTheLastEpisodeIsReadAgain(t *testing.T) {
	w := newWorld(t)
	for hour := 0.0; hour < 100; hour++ {
		w.write("s", prompt(60*hour, "a"), reply(60*hour+1))
	}
	w.list("s")
	w.transcripts["s"].given = 0
	w.restart()
	if w.list("s"); w.transcripts["s"].given != 0 {
		t.Error("a restart read a session that had not changed")
	}
	w.write("s", prompt(6000, "b"), reply(6001))
	if list := w.list("s"); len(list) != 101 || w.transcripts["s"].given > 6 {
		t.Errorf("%d episodes after a reading of %d blocks", len(list), w.transcripts["s"].given)
	}
}

func TestAHugeEpisodeKeepsItsGoalAndItsEnd(t *testing.T) {
	w := newWorld(t)
	const calls = 8000
	goal, output := strings.Repeat("goal ", 1000), strings.Repeat("line\n", 3000)
	blocks := []deck.Block{prompt(0, goal)}
	for i := range calls {
		b := call(float64(i) / 100)
		b.Tool.Name, b.Tool.Activity, b.Tool.Command, b.Tool.Output = "Read", deck.Reading, "", output
		blocks = append(blocks, b)
	}
	w.write("s", blocks...)
	w.list("s")
	story := must(w.Story(t.Context(), "s"))
	kept, bytes := story.Exchanges[0].Blocks, 0
	for _, b := range kept {
		bytes += len(b.Tool.Output)
	}
	if story.Calls != calls || story.Exchanges[0].Prompt != goal || kept[len(kept)-1].Tool.Output != output || bytes > 11<<20 {
		t.Errorf("%d calls, of which %d are kept with %d bytes", story.Calls, len(kept), bytes)
	}
}

func TestAForksCopiesCountOnce(t *testing.T) {
	w := newWorld(t)
	w.change("fork", func(t *transcript) {
		t.blocks, t.copied = []deck.Block{prompt(0, "a"), reply(1), prompt(2, "b"), reply(3), prompt(4, "own"), reply(5)}, minute(2)
	})
	w.want(t, "fork", "own: 1, idle")
}

func TestAWorkersSessionIsOneEpisodeUntilItsTaskEnds(t *testing.T) {
	w := newWorld(t)
	record := task.Record{Task: deck.Task{ID: "1", Title: "Fix it", Session: "s", Status: deck.TaskInProgress, Step: deck.StepVerify}}
	save := func(kind string, at float64) {
		record.Version++
		happened := []deck.TaskEvent{{ID: deck.NewID(minute(at)), At: minute(at), Kind: kind, Task: "1", Session: "s"}}
		check(w.store.SaveTasks(t.Context(), []task.Record{record}, happened))

		w.StirTask(record.Task, happened)
	}
	told := func(id string, at float64, text string) {
		w.see("s", deck.Event{Kind: deck.KindMessage, At: minute(at), Message: &deck.Message{ID: id, Text: text, By: "task 1", Status: deck.MessageQueued}},
			deck.Event{Kind: deck.KindMessage, At: minute(at), Message: &deck.Message{ID: id, Status: deck.MessageDelivered}}, event(deck.KindReply, minute(at+1), "Done."))
		w.write("s", prompt(at, text), reply(at+1))
	}
	save("worker.started", 0)
	w.see("s", event(deck.KindStart, minute(0), ""))
	told("m1", 1, "You are the worker")
	told("m2", 90, "The verify command failed")
	w.write("s", prompt(200, "Mind the docs"), reply(201))
	w.want(t, "s", "Fix it: 3, open")

	record.Status, record.Step = deck.TaskDone, deck.NoStep
	record.Checks = []deck.TaskCheck{{At: minute(0), Setup: true}, {At: minute(202), Passed: true}}
	save("task.done", 203)
	w.write("s", prompt(204, "One more thing"), reply(205))
	w.change("s", func(t *transcript) { t.usage = []ledger.Rollup{used(200, "opus", 10, 4)} })
	list := w.want(t, "s", "Fix it: 3, task", "One more thing: 1, idle")
	story := must(w.Story(t.Context(), list[0].ID))
	automatic := []bool{story.Exchanges[0].Automatic, story.Exchanges[1].Automatic, story.Exchanges[2].Automatic}
	if story.Role != deck.AsWorker || len(story.Work.Checks) != 1 || !slices.Equal(automatic, []bool{true, true, false}) || list[0].Task != "1" || list[1].Task != "" {
		t.Errorf("role %q, checks %v, automatic %v, tasks %q and %q", story.Role, story.Work.Checks, automatic, list[0].Task, list[1].Task)
	}
	if sum := *list[0].CostUSD + *list[1].CostUSD; sum != 4 || *list[1].CostUSD == 0 {
		t.Errorf("they share $4 as %v and %v", *list[0].CostUSD, *list[1].CostUSD)
	}
}
