package judge_test

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/health"
	"deckd/actors/judge"
	"deckd/actors/judge/grade"
	"deckd/actors/judge/grade/gradetest"
)

// world is the episodes, the store, the prices and the model. An episode's id says how the model treats it.
type world struct {
	sync.Mutex
	episodes []deck.Episode
	parked   map[string]time.Time
	tally    judge.Tally
	asked    []string
	down     bool
	price    deck.Money
}

func (w *world) List(_ context.Context, filter episode.Filter) ([]deck.Episode, error) {
	w.Lock()
	defer w.Unlock()
	return slices.DeleteFunc(slices.Clone(w.episodes), func(e deck.Episode) bool {
		return e.JudgeScore != nil || e.EndedAt.Before(filter.Since) || time.Now().Before(w.parked[e.ID]) != (filter.Only == episode.Parked)
	}), nil
}

func (w *world) find(id string) *deck.Episode {
	return &w.episodes[slices.IndexFunc(w.episodes, func(e deck.Episode) bool { return e.ID == id })]
}

func (w *world) Story(_ context.Context, id string) (deck.Story, error) {
	w.Lock()
	defer w.Unlock()
	if id == "gone" {
		return deck.Story{Episode: *w.find(id)}, nil
	}
	return deck.Story{Episode: *w.find(id), Exchanges: []deck.Exchange{{Prompt: "id " + id}}}, nil
}

func (w *world) Judged(_ context.Context, id string, judgment deck.Judgment) error {
	w.Lock()
	defer w.Unlock()
	w.find(id).JudgeScore = &judgment.Score
	return nil
}

func (w *world) Park(_ context.Context, id, _ string, until time.Time) error {
	w.Lock()
	defer w.Unlock()
	w.parked[id] = until
	return nil
}

func (w *world) JudgeTally(context.Context) (judge.Tally, error) { return w.tally, nil }

func (w *world) SetJudgeTally(_ context.Context, tally judge.Tally) error {
	w.tally = tally
	return nil
}

func (w *world) Price(*deck.Response) (deck.Money, bool) { return w.price, w.price > 0 }
func (w *world) Fingerprint() string                     { return "" }
func (w *world) Name() string                            { return "scripted" }

func (w *world) Ask(ctx context.Context, prompt grade.Prompt) (grade.Reply, error) {
	id := regexp.MustCompile(`\| id (\w+)`).FindStringSubmatch(prompt.Text)[1]
	w.Lock()
	w.asked = append(w.asked, id)
	down := w.down
	w.Unlock()
	switch {
	case down || id == "fatal":
		return grade.Reply{}, grade.Down("its port is closed")
	case id == "hang":
		<-ctx.Done()
		return grade.Reply{}, ctx.Err()
	case id == "panic":
		panic("scripted")
	case strings.HasPrefix(id, "bad"):
		return grade.Reply{Text: "Fine!", Usage: &deck.Response{}}, nil
	}
	return grade.Reply{Text: gradetest.Verdict(prompt.Text, "yes"), Usage: &deck.Response{}}, nil
}

type rig struct {
	*world
	t        *testing.T
	settings deck.JudgeSettings
	judges   *judge.Judges
	stop     func()
}

func scenario(t *testing.T, ids string, run func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{world: &world{parked: map[string]time.Time{}}, t: t, stop: func() {}}
		r.settings = deck.JudgeSettings{Timeout: 90 * time.Second, PerMinute: 100, DailyCalls: 100, DailyCost: deck.Dollars(1), Backlog: 7 * 24 * time.Hour}
		for id := range strings.FieldsSeq(ids) {
			r.episodes = append(r.episodes, deck.Episode{ID: id, Project: "/code/" + id, EndedAt: time.Now()})
		}
		defer func() { r.stop() }()
		run(r)
	})
}

// start also restarts.
func (r *rig) start() {
	r.stop()
	log := slog.New(slog.DiscardHandler)
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return log }))
	r.judges, _ = judge.Open(r.t.Context(), judge.Options{
		JudgeSettings: r.settings, Asked: r.world, Episodes: r.world, Store: r.world, Prices: r.world, System: system, Problems: health.New(log), Log: log,
	})
	ctx, cancel := context.WithCancel(r.t.Context())
	var served sync.WaitGroup
	served.Go(func() { _ = r.judges.Serve(ctx) })
	r.stop = func() { cancel(); served.Wait() }
}

// wantAsked lets time pass, and checks the calls since the last time.
func (r *rig) wantAsked(after time.Duration, want string) deck.JudgeStatus {
	r.t.Helper()
	time.Sleep(after)
	synctest.Wait()
	status, _ := r.judges.Status(r.t.Context())
	r.Lock()
	defer r.Unlock()
	if got := strings.Join(r.asked, " "); got != want {
		r.t.Fatalf("asked for %q, want %q; %+v", got, want, status)
	}
	r.asked = nil
	return status
}

func (r *rig) wantRefused(id, why string) {
	r.t.Helper()
	if err := r.judges.Judge(r.t.Context(), id); err == nil || !strings.Contains(err.Error(), why) {
		r.t.Fatalf("judging %s gives %v, want %q", id, err, why)
	}
}

func TestFailingEpisodesAreParkedAndBlockNoOther(t *testing.T) {
	scenario(t, "bad a hang gone b panic c", func(r *rig) {
		r.start()
		if status := r.wantAsked(time.Hour, "bad bad a hang hang b panic panic c"); status.Parked != 4 || status.Backlog != 0 || status.CallsToday != 9 || status.CostTodayUSD != nil {
			t.Errorf("%+v", status)
		}
		if nodes := r.judges.Actors(); len(nodes) != 1 || nodes[0].Restarts != 2 {
			t.Errorf("%+v", nodes)
		}
		r.wantRefused("hang", "timeout of 1m30s")
		r.wantRefused("bad", "no verdict")
		r.wantRefused("gone", "no record")
		r.wantAsked(time.Hour, "hang bad")
		time.Sleep(24 * time.Hour)
		if r.stop(); !slices.Contains(r.asked, "bad") {
			t.Errorf("a day later, only %v were asked for", r.asked)
		}
	})
}

func TestAJudgeThatIsDownBacksOffAndParksNothing(t *testing.T) {
	scenario(t, "a b", func(r *rig) {
		r.down = true
		r.start()
		if status := r.wantAsked(2*time.Minute, "a b a b a"); status.Parked != 0 || status.CallsToday != 0 || status.Holding == "" || !strings.Contains(status.LastError, "closed") {
			t.Errorf("%+v", status)
		}
		r.Lock()
		r.down = false
		r.Unlock()
		if status := r.wantAsked(time.Minute, "b a"); status.Holding != "" || status.LastError != "" || status.Backlog != 0 {
			t.Errorf("%+v", status)
		}
	})
	scenario(t, "fatal a", func(r *rig) {
		r.start()
		r.wantAsked(6*time.Second, "fatal a fatal")
		if status := r.wantAsked(time.Hour, ""); status.Parked != 1 || status.Holding != "" {
			t.Errorf("an episode that alone fails holds the judge up: %+v", status)
		}
	})
}

func TestAJudgeThatFailsOnAllSlowsDown(t *testing.T) {
	scenario(t, "bad1 bad2 bad3 bad4 bad5", func(r *rig) {
		r.start()
		r.wantAsked(6*time.Second, "bad1 bad1 bad2 bad2 bad3 bad3 bad4")
	})
}

func TestTheRateAndTheCapsHoldAcrossARestart(t *testing.T) {
	scenario(t, "a b c d e", func(r *rig) {
		r.price, r.settings.PerMinute = deck.Dollars(0.4), 2
		r.start()
		r.wantAsked(59*time.Second, "a b")
		r.wantAsked(time.Minute, "c")
		r.start()
		r.wantRefused("d", "$1.20 today")
		r.wantAsked(time.Until(time.Now().Truncate(time.Hour).Add(time.Hour-time.Second)), "")
		r.wantAsked(24*time.Hour, "d e")
	})
	scenario(t, "a b c", func(r *rig) {
		r.settings.DailyCalls = 2
		r.start()
		r.wantAsked(time.Minute, "a b")
		r.start()
		if status := r.wantAsked(time.Minute, ""); !strings.Contains(status.Holding, "daily_calls") {
			t.Errorf("%+v", status)
		}
	})
}

func TestARequestGoesAheadOfTheBacklog(t *testing.T) {
	scenario(t, "hang a b", func(r *rig) {
		r.start()
		r.wantAsked(time.Second, "hang")
		if err := r.judges.Judge(r.t.Context(), "b"); err != nil {
			t.Error(err)
		}
		r.wantAsked(time.Second, "b hang")
		began := time.Now()
		if r.stop(); time.Since(began) > 0 || len(r.parked) > 0 {
			t.Errorf("a stop took %s, and parked %v", time.Since(began), r.parked)
		}
	})
}

func TestOnlyAllowedAndRecentEpisodesAreSent(t *testing.T) {
	scenario(t, "shop shopping blog old later", func(r *rig) {
		r.settings.Projects = []string{"/code/shop", "blog", "old", "/work"}
		r.episodes[3].EndedAt = time.Now().AddDate(0, 0, -8)
		r.start()
		r.wantRefused("shopping", "judge.projects")
		r.wantAsked(time.Hour, "shop blog")
		r.Lock()
		r.episodes[4].Project = "/work/later"
		r.Unlock()
		r.wantAsked(time.Hour, "")
		r.judges.Stir()
		r.wantAsked(0, "later")
	})
	scenario(t, "a b", func(r *rig) {
		r.settings.Backlog = 0
		r.start()
		_ = r.judges.Judge(r.t.Context(), "b")
		r.wantAsked(time.Hour, "b")
	})
}
