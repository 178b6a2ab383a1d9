package session_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/session"
)

// fakeLink hands each of its calls to the test, which says how it ends.
type fakeLink struct{ calls chan linkCall }

type linkCall struct {
	text string
	end  chan error
}

func (*fakeLink) Route(session deck.SessionDetail, _ deck.Message) deck.Route {
	if session.ID == "unreachable" {
		return deck.Route{Note: "no way in"}
	}
	return deck.Route{Name: "link"}
}

func (l *fakeLink) Send(ctx context.Context, _ deck.SessionDetail, message deck.Message) error {
	call := linkCall{message.Text, make(chan error, 1)}
	select {
	case l.calls <- call:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-call.end:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *fakeLink) Stop(ctx context.Context, session deck.SessionDetail) error {
	return l.Send(ctx, session, deck.Message{Text: "(stop)"})
}

func (r *rig) linked(id string, events ...deck.Event) deck.Report {
	for i := range events {
		events[i].Source, events[i].Offer = deck.FromLink, deck.Offering(deck.CanAnswer.Values()...)
	}
	return deck.Report{ID: deck.NewID(time.Now()), Agent: "claude", Session: id, Events: events}
}

func (r *rig) say(id string, kinds ...deck.Kind) {
	for _, kind := range kinds {
		r.send(r.linked(id, deck.Event{Kind: kind}))
	}
}

func (r *rig) queue(text string, steer bool) deck.Message {
	return must(r.Send(r.t.Context(), by("phone", ""), "s", deck.Message{Text: text, Steer: steer}))
}

// take expects the next call on the link, and ends it.
func (r *rig) take(want string, end error) {
	r.t.Helper()
	call := <-r.link.calls
	if call.end <- end; call.text != want {
		r.t.Errorf("the agent got %q, want %q", call.text, want)
	}
}

// await waits until the messages of the session "s" have the statuses.
func (r *rig) await(want string) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Millisecond) {
		var got []string
		for _, message := range must(r.Find(r.t.Context(), "s")).Messages {
			got = append(got, string(message.Status))
		}
		if strings.Join(got, " ") == want {
			return
		} else if time.Now().After(deadline) {
			r.t.Fatalf("got %v, want %s", got, want)
		}
	}
}

func TestAnIdleSessionGetsAMessageAtOnceAndARepeatIsNotSent(t *testing.T) {
	r := newRig(t, session.Options{})
	r.say("s", deck.KindStart, deck.KindReply)
	go r.take("hello", nil)
	for range 2 {
		if got := must(r.Send(t.Context(), by("phone", "key"), "s", deck.Message{Text: "hello"})); got.Status != deck.MessageDelivered || got.Route.Name != "link" {
			t.Fatalf("got %+v", got)
		}
	}
	r.await("delivered")
}

func TestQueuedMessagesOutliveACrashAndGoOneToATurn(t *testing.T) {
	r := newRig(t, session.Options{})
	r.say("s", deck.KindStart, deck.KindPrompt)
	long := strings.Repeat("line\n", deck.MaxMessageBytes/5)
	for _, text := range []string{long, "second", "third"} {
		if got := r.queue(text, false); got.Status != deck.MessageQueued || got.Reason != "the turn is still running" {
			t.Fatalf("got %.200v", got)
		}
	}
	r = r.crash()
	r.say("s", deck.KindReply)
	r.take(long, nil)
	r.await("delivered queued queued")
	r.say("s", deck.KindReply)
	<-r.link.calls
	r = r.crash()
	r.take("third", nil)
	r.await("delivered unconfirmed delivered")
}

func TestASteerOvertakesTheQueueButNotARequest(t *testing.T) {
	r := newRig(t, session.Options{})
	request := asking("s", "x", false)
	r.send(request)
	r.queue("later", false)
	if got := r.queue("now", true); got.Status != deck.MessageQueued {
		t.Fatalf("got %+v", got)
	}
	must(r.answer(request, "phone", "", allow))
	r.take("now", nil)
	r.await("queued delivered")
}

func TestHowADeliveryFails(t *testing.T) {
	r := newRig(t, session.Options{})
	r.say("s", deck.KindStart, deck.KindPrompt)
	for _, text := range []string{"refused", "lost", "retried"} {
		r.queue(text, false)
	}
	r.say("s", deck.KindReply)
	r.take("refused", deck.Errorf(deck.Conflict, "no"))
	r.take("lost", errors.New("the link broke"))
	r.take("retried", deck.Errorf(deck.Unavailable, "not connected"))
	r.take("retried", nil)
	r.await("failed unconfirmed delivered")
	r.send(r.linked("s", deck.Event{Kind: deck.KindPrompt, Text: "lost"}))
	r.await("failed delivered delivered")

	r.say("unreachable", deck.KindStart, deck.KindReply)
	if got := must(r.Send(t.Context(), by("phone", ""), "unreachable", deck.Message{Text: "hi"})); got.Status != deck.MessageQueued || got.Reason != "no way in" {
		t.Fatalf("got %+v", got)
	}
}

func TestAFailedTurnHoldsTheQueueUntilAPersonGoesOn(t *testing.T) {
	r := newRig(t, session.Options{})
	r.say("s", deck.KindStart, deck.KindPrompt)
	r.queue("first", false)
	r.say("s", deck.KindError)
	if got := must(r.Find(t.Context(), "s")).Messages[0]; !strings.Contains(got.Reason, "failed") {
		t.Fatalf("got %+v", got)
	}
	r.queue("second", false)
	r.take("first", nil)
	r.await("delivered queued")
}

func TestCancelStopAndTheEndEmptyTheQueue(t *testing.T) {
	r := newRig(t, session.Options{})
	r.say("s", deck.KindStart, deck.KindPrompt)
	must(r.Cancel(t.Context(), by("phone", ""), "s", r.queue("a", false).ID))
	r.queue("b", false)
	go r.take("(stop)", nil)
	must(r.Stop(t.Context(), by("phone", ""), "s"))
	for i := range deck.MaxQueuedMessages {
		r.queue(fmt.Sprint(i), false)
		if i == 0 {
			r.await("cancelled cancelled queued")
		}
	}
	for _, then := range []string{"already has 100", "has ended"} {
		if _, err := r.Send(t.Context(), by("phone", ""), "s", deck.Message{Text: "more"}); err == nil || !strings.Contains(err.Error(), then) {
			t.Errorf("got %v", err)
		}
		r.say("s", deck.KindEnd)
	}
	r.await("cancelled" + strings.Repeat(" failed", deck.MaxQueuedMessages))
}

func TestAHookCarriesAMessageAndTheNextMoveConfirmsIt(t *testing.T) {
	r := newRig(t, session.Options{})
	r.send(prompt("s", "go"))
	r.queue("more", false)
	toolEnd, stop := report("s", deck.Event{Kind: deck.KindToolEnd, Call: &deck.Call{ID: "a"}}), report("s", deck.Event{Kind: deck.KindReply})
	toolEnd.Carrier, stop.Carrier = deck.Carrier{Route: deck.Route{Name: "tool"}, SteerOnly: true}, deck.Carrier{Route: deck.Route{Name: "stop"}}
	if early, due := r.send(toolEnd).Directive.Message, r.send(stop).Directive.Message; early != "" || due != "more" {
		t.Fatalf("got %q and %q", early, due)
	}
	if got := must(r.Find(t.Context(), "s")); got.State != deck.Working || got.Unseen {
		t.Fatalf("got %+v", got.Session)
	}
	r.send(tool("s", "b"))
	r.await("delivered")
	if last := must(r.Events(t.Context(), "s", 0, 0, 1))[0]; last.Message == nil || last.Message.Status != deck.MessageDelivered {
		t.Fatalf("the timeline ends with %+v", last)
	}
}

func TestALinksRequestIsPickedUpOrOpenedAnew(t *testing.T) {
	r := newRig(t, session.Options{})
	r.say("s", deck.KindStart)
	request := r.linked("s", deck.Event{Kind: deck.KindRequest, Request: &deck.Request{Kind: deck.PermissionRequest}})
	request.ID = deck.StableID("s", "1")
	first := must(r.Ask(t.Context(), request))
	r = r.crash()
	again := must(r.Ask(t.Context(), request))
	lost := make(chan struct{})
	close(lost)
	if again.ID() != first.ID() || again.Await(lost) != nil {
		t.Fatal("a restart changed the request")
	}
	r.say("s", deck.KindSeen) // Commits after the withdrawal.

	anew := must(r.Ask(t.Context(), request))
	must(r.Answer(t.Context(), by("phone", ""), anew.ID(), deny))
	answer := anew.Await(nil)
	r.send(r.linked("s", deck.Event{Kind: deck.KindResolved, RequestID: anew.ID(), Answer: answer}))
	if got := must(r.Request(t.Context(), anew.ID())); anew.ID() == first.ID() || answer.Decision != deck.Deny || got.Status != deck.Delivered {
		t.Fatalf("got %+v", got)
	}
}
