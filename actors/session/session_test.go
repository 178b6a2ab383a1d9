package session_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/journal"
	"deckd/actors/session"
	"deckd/actors/session/fold"
	"deckd/drivers/store"
)

// rig is the sessions, their journal and a real store, whose writes can be made to fail.
type rig struct {
	*session.Sessions
	t       *testing.T
	path    string
	db      *store.Store
	failing atomic.Bool
	link    fakeLink
	stop    func()
}

func (r *rig) Write(ctx context.Context, batch *journal.Batch) error {
	if r.failing.Load() {
		return errors.New("disk full")
	}
	return r.db.Write(ctx, batch)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T, options session.Options) *rig {
	t.Parallel()
	return openRig(t, filepath.Join(t.TempDir(), "db"), options)
}

func openRig(t *testing.T, path string, options session.Options) *rig {
	ctx, cancel := context.WithCancel(context.Background())
	r := &rig{t: t, path: path, link: fakeLink{calls: make(chan linkCall)}, db: must(store.OpenSQLite(ctx, path))}
	options.Log = slog.New(slog.DiscardHandler)
	options.Store, options.Board, options.Problems = r.db, board.New(), health.New(options.Log)
	options.Journal = journal.New(r, must(r.db.LastEventNumber(ctx)), options.Problems)
	if options.Hold == 0 {
		options.Hold, options.BlockingHold = time.Hour, time.Hour
	}
	r.Sessions = session.New(options)
	r.Drive("claude", &r.link)
	if err := r.Restore(ctx); err != nil {
		t.Fatal(err)
	}
	var services sync.WaitGroup
	services.Go(func() { _ = options.Journal.Serve(ctx) })
	services.Go(func() { _ = r.Deliver(ctx) })
	r.stop = sync.OnceFunc(func() { cancel(); services.Wait(); r.db.Close() })
	t.Cleanup(r.stop)
	r.AwaitHooks()
	return r
}

// crash starts over on what was committed, with no chance for a last write.
func (r *rig) crash() *rig {
	r.failing.Store(true)
	r.stop()
	return openRig(r.t, r.path, session.Options{})
}

func report(id string, event deck.Event) deck.Report {
	event.Source, event.At = deck.FromHook, time.Now()
	event.Offer = deck.Offering(deck.CanAnswer.Values()...)
	return deck.Report{ID: deck.NewID(event.At), Agent: "claude", Session: id, Live: true, Events: []deck.Event{event}}
}

func prompt(id, text string) deck.Report {
	return report(id, deck.Event{Kind: deck.KindPrompt, Text: text})
}

func tool(id, call string) deck.Report {
	return report(id, deck.Event{Kind: deck.KindToolStart, Call: &deck.Call{ID: call, Activity: deck.Running}})
}

func asking(id, action string, blocking bool) deck.Report {
	return report(id, deck.Event{
		Kind: deck.KindRequest, Call: &deck.Call{Action: action}, Request: &deck.Request{Kind: deck.PermissionRequest, Blocking: blocking},
	})
}

func (r *rig) send(report deck.Report) session.Receipt { return must(r.Report(r.t.Context(), report)) }

// kinds lists the timeline of the session "s".
func (r *rig) kinds() (kinds []deck.Kind) {
	for _, event := range must(r.Events(r.t.Context(), "s", 0, 0, 1000)) {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

func (r *rig) answer(to deck.Report, who, key string, answer deck.Answer) (deck.Request, error) {
	return r.Answer(r.t.Context(), by(who, key), deck.RequestID(to.ID), answer)
}

func (r *rig) status(of deck.Report) deck.RequestStatus {
	return must(r.Request(r.t.Context(), deck.RequestID(of.ID))).Status
}

func by(who, key string) deck.Command {
	return deck.Command{By: deck.Principal{Name: who, Scope: deck.ScopeAct}, Key: key}
}

var allow, deny = deck.Answer{Decision: deck.Allow}, deck.Answer{Decision: deck.Deny}

func TestAReportCountsOnceHoweverOftenItArrives(t *testing.T) {
	r := newRig(t, session.Options{})
	once := prompt("s", "hello")
	var senders sync.WaitGroup
	for range 20 {
		senders.Go(func() { r.send(once) })
	}
	senders.Wait()
	var others []deck.Report
	for range 9000 { // More than deckd remembers without its store.
		others = append(others, prompt("other", ""))
	}
	if err := r.ReportAll(t.Context(), append(others, once)...); err != nil {
		t.Fatal(err)
	}
	r = r.crash()
	if r.send(once); len(r.kinds()) != 1 {
		t.Fatalf("got %v", r.kinds())
	}
}

func TestACrashRestoresTheBoardAsItWasCommitted(t *testing.T) {
	r := newRig(t, session.Options{})
	for i := range 30 {
		id := fmt.Sprint("s", i%7)
		r.send([]deck.Report{
			prompt(id, "go"), tool(id, fmt.Sprint(i)), report(id, deck.Event{Kind: deck.KindReply, Text: fmt.Sprint(i)}),
			report(id, deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{ContextUsed: i}}), report(id, deck.Event{Kind: deck.KindEnd}),
		}[i%5])
	}
	want := must(r.List(t.Context(), true))
	if got := must(r.crash().crash().List(t.Context(), true)); len(want) != 7 || !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func TestAnActorPanicMidBurstLosesNothing(t *testing.T) {
	var folds atomic.Int64
	var tripped sync.Map
	r := newRig(t, session.Options{Fold: func(s fold.State, e deck.Event) (fold.State, fold.Outcome) {
		if _, before := tripped.LoadOrStore(e.Text, true); !before && folds.Add(1)%10 == 0 {
			panic("passing fault")
		}
		return fold.Apply(s, e)
	}})
	request := asking("s", "x", false)
	hold := r.send(request).Hold
	var burst []deck.Report
	for i := range 300 {
		burst = append(burst, prompt("s", fmt.Sprint(i)))
	}
	if err := r.ReportAll(t.Context(), burst...); err != nil {
		t.Fatal(err)
	}
	for i, event := range must(r.Events(t.Context(), "s", 0, 0, 1000))[1:] {
		if event.Kind != deck.KindPrompt || event.ID != burst[i].ID {
			t.Fatalf("event %d is %+v", i, event)
		}
	}
	if actor := r.Actors()[0]; len(r.kinds()) != 301 || actor.Restarts != 30 || actor.LastError != "panic: passing fault" {
		t.Fatalf("%d events; %+v", len(r.kinds()), actor)
	}
	must(r.answer(request, "phone", "", allow))
	if got := <-hold.Done(); got.Answer == nil {
		t.Fatal("the held request did not get its answer")
	}
}

func TestAnEventThatAlwaysPanicsIsSetAside(t *testing.T) {
	r := newRig(t, session.Options{Fold: func(s fold.State, e deck.Event) (fold.State, fold.Outcome) {
		if e.Kind == deck.KindPrompt && e.Text == "poison" {
			panic("bug")
		}
		return fold.Apply(s, e)
	}})
	poison := prompt("s", "poison")
	for _, report := range []deck.Report{poison, poison, prompt("s", "fine")} {
		r.send(report)
	}
	if got := r.kinds(); !slices.Equal(got, []deck.Kind{deck.KindSetAside, deck.KindPrompt}) {
		t.Fatalf("got %v", got)
	}
	if !slices.ContainsFunc(r.Problems.List(), func(p deck.Problem) bool { return p.Code == "event_set_aside" }) {
		t.Fatalf("got %+v", r.Problems.List())
	}
}

func TestNothingIsAcknowledgedOrShownWhileTheStoreFails(t *testing.T) {
	r := newRig(t, session.Options{})
	r.failing.Store(true)
	once := prompt("s", "hello")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := r.Report(ctx, once); deck.CodeOf(err) != deck.Unavailable || len(r.Board.Sessions()) != 0 {
		t.Fatalf("got %v and %v", err, r.Board.Sessions())
	}
	r.failing.Store(false)
	if r.send(once); len(r.kinds()) != 1 || len(r.Problems.List()) != 0 {
		t.Fatalf("got %v and %v", r.kinds(), r.Problems.List())
	}
}

func TestTheFirstAnswerWins(t *testing.T) {
	r := newRig(t, session.Options{})
	request := asking("s", "x", false)
	hold := r.send(request).Hold
	errs := make([]error, 16)
	var people sync.WaitGroup
	for i := range errs {
		people.Go(func() {
			_, errs[i] = r.answer(request, fmt.Sprint("p", i, "."), "key", []deck.Answer{allow, deny}[i%2])
		})
	}
	people.Wait()
	winner := slices.Index(errs, nil)
	name := fmt.Sprint("p", winner, ".")
	for i, err := range errs {
		if i != winner && (deck.CodeOf(err) != deck.Conflict || !strings.Contains(err.Error(), name)) {
			t.Errorf("answer %d got %v", i, err)
		}
	}
	if got := <-hold.Done(); (got.Answer.Decision == deck.Allow) != (winner%2 == 0) {
		t.Errorf("%s won, and the agent got %+v", name, got.Answer)
	}
	if again, err := r.answer(request, name, "key", allow); err != nil || again.By != name || len(r.kinds()) != 2 {
		t.Errorf("a resend got %+v, %v; events %v", again, err, r.kinds())
	}
}

func TestARequestOutlivesACrashOnlyWithItsHook(t *testing.T) {
	r := newRig(t, session.Options{})
	returns, vanishes, answered := asking("s", "x", false), asking("s", "y", false), asking("s", "z", false)
	for _, request := range []deck.Report{returns, vanishes, answered} {
		r.send(request)
	}
	must(r.answer(answered, "phone", "", deny))
	r = r.crash()

	early := make(chan error)
	go func() { _, err := r.answer(returns, "phone", "", allow); early <- err }()
	if got := <-r.send(returns).Hold.Done(); got.Answer.Decision != deck.Allow || <-early != nil {
		t.Errorf("got %+v", got)
	}
	if got := r.send(answered); got.Hold != nil || got.Directive.Answer.Decision != deck.Deny {
		t.Errorf("an answer that the crash cut off came back as %+v", got)
	}
	if _, err := r.answer(vanishes, "phone", "", allow); deck.CodeOf(err) != deck.Conflict {
		t.Errorf("got %v", err)
	}
}

func TestExpiryDecidesNothing(t *testing.T) {
	r := newRig(t, session.Options{Hold: 20 * time.Millisecond})
	request := asking("s", "x", false)
	if got := <-r.send(request).Hold.Done(); got != (deck.Directive{}) || r.status(request) != deck.Expired {
		t.Fatalf("got %+v and %s", got, r.status(request))
	}
	if got := must(r.Find(t.Context(), "s")); got.State != deck.Waiting {
		t.Fatalf("the agent's dialog is up, and the session is %s", got.State)
	}
}

func TestABlockingRequestIsHeldOnlyForAWatcher(t *testing.T) {
	r := newRig(t, session.Options{})
	if unwatched := asking("s", "x", true); r.send(unwatched).Hold != nil || r.status(unwatched) != deck.Released {
		t.Fatal("it was held with nobody watching")
	}
	r.Board.Follow(0).SetWatching(true)
	watched := asking("s", "x", true)
	hold := r.send(watched).Hold
	must(r.answer(watched, "phone", "", deck.Answer{Decision: deck.Release}))
	if got := <-hold.Done(); got != (deck.Directive{}) {
		t.Fatalf("got %+v", got)
	}
}

func TestAlwaysCoversOneActionInOneSession(t *testing.T) {
	r := newRig(t, session.Options{})
	first, always := asking("s", "x", false), deck.Answer{Decision: deck.Allow, Always: true}
	r.send(first)
	weak := deck.Command{By: deck.Principal{Name: "board", Scope: deck.ScopeAnswer}}
	if _, err := r.Answer(t.Context(), weak, deck.RequestID(first.ID), always); deck.CodeOf(err) != deck.Forbidden {
		t.Fatalf("got %v", err)
	}
	must(r.answer(first, "phone", "", always))
	r = r.crash()
	if got := r.send(asking("s", "x", false)); got.Hold != nil || got.Directive.Answer.Decision != deck.Allow {
		t.Errorf("the same action got %+v", got)
	}
	if r.send(asking("s", "y", false)).Hold == nil || r.send(asking("other", "x", false)).Hold == nil {
		t.Error("another action or session was allowed")
	}
	if audit := must(r.db.Audit(t.Context(), "", 9)); len(audit) != 1 || audit[0].Who != "phone (always)" {
		t.Errorf("got %+v", audit)
	}
}

func TestStopEndsThisTurnOnly(t *testing.T) {
	r := newRig(t, session.Options{})
	r.send(prompt("s", "go"))
	hold := r.send(asking("s", "x", false)).Hold
	if !must(r.Stop(t.Context(), by("phone", "k"), "s")).Stopping || (<-hold.Done()).Answer.Decision != deck.Deny {
		t.Fatal("the open request was not denied")
	}
	a, sibling := tool("s", "a"), tool("s", "b")
	if !r.send(a).Directive.Stop || !r.send(sibling).Directive.Stop || must(r.Find(t.Context(), "s")).State != deck.Idle {
		t.Fatal("the next calls were not stopped")
	}
	if _, err := r.Stop(t.Context(), by("phone", ""), "s"); deck.CodeOf(err) != deck.Conflict {
		t.Fatalf("stopping an idle session got %v", err)
	}
	r.send(prompt("s", "again"))
	must(r.Stop(t.Context(), by("phone", "k"), "s"))
	if r.send(tool("s", "c")).Directive.Stop {
		t.Fatal("a resent stop hit the next turn")
	}
}

func TestAfterAStopANewPromptRunsWhileTheOldSubagentIsStillStopped(t *testing.T) {
	r := newRig(t, session.Options{})
	inSubagent := func(call string) deck.Report {
		report := tool("s", call)
		report.Events[0].Subagent = &deck.Subagent{ID: "sub"}
		return report
	}
	r.send(inSubagent("a"))
	must(r.Stop(t.Context(), by("phone", ""), "s"))
	r.send(prompt("s", "something else"))
	if main, subagent := r.send(tool("s", "b")).Directive.Stop, r.send(inSubagent("c")).Directive.Stop; main || !subagent {
		t.Fatalf("stopped the new prompt: %v; the subagent: %v", main, subagent)
	}
}

func TestSeenSparesALaterTurn(t *testing.T) {
	r := newRig(t, session.Options{})
	r.send(report("s", deck.Event{Kind: deck.KindReply, Text: "first"}))
	shown := r.Board.Inbox().Notices[0]
	if !must(r.MarkSeen(t.Context(), by("phone", ""), "s", shown.At.Add(-time.Second))).Unseen {
		t.Fatal("a turn that nobody saw was marked")
	}
	if must(r.MarkSeen(t.Context(), by("phone", ""), "s", shown.At)).Unseen || len(r.Board.Inbox().Notices) != 0 {
		t.Fatal("the turn is still in the inbox")
	}
}

func TestSessionsAreNamedByIDPrefixOrTitle(t *testing.T) {
	r := newRig(t, session.Options{})
	for _, report := range []deck.Report{prompt("abc", "Fix it"), prompt("abd", "x"), prompt("ab", "Old"), report("ab", deck.Event{Kind: deck.KindEnd})} {
		r.send(report)
	}
	for name, want := range map[string]string{"abc": "abc", "Fix it": "abc", "ab": "ab", "Old": "ab", "a": "invalid", "z": "not_found"} {
		if found, err := r.Find(t.Context(), name); found.ID != want && (err == nil || string(deck.CodeOf(err)) != want) {
			t.Errorf("%q: got %q, %v", name, found.ID, err)
		}
	}
	for len(r.Actors()) != 2 { // The ended session loses its actor just after its last commit.
		time.Sleep(time.Millisecond)
	}
}
