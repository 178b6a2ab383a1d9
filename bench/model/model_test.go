package model

import (
	"context"
	"errors"
	"reflect"
	"testing"
)

func TestTheConversationPicksTheStep(t *testing.T) {
	var m Model
	first := m.Script(Shell("ls"), Together{Context(9), Say("Listed.")})
	second := m.Script(Fail(429))
	listed := []Message{{Text: "Please. " + first.Cue}, {FromModel: true, Text: second.Cue}, {Results: []Result{{Text: "a.go"}}}}
	finished := []Action{Say(Finished)}
	for name, test := range map[string]struct {
		conversation []Message
		want         Response
	}{
		"no cue":       {[]Message{{Text: "Follow script 7."}}, Response{finished, DefaultContext, 0, false}},
		"first step":   {listed[:1], Response{[]Action{Shell("ls")}, DefaultContext, 0, false}},
		"second step":  {listed, Response{[]Action{Say("Listed.")}, 9, 0, false}},
		"past the end": {append(listed, Message{FromModel: true}, Message{Text: "And?"}), Response{finished, DefaultContext, 0, false}},
		"newer cue":    {append(listed, Message{Text: second.Cue}), Response{finished, DefaultContext, 429, false}},
	} {
		if got, err := m.Respond(t.Context(), test.conversation); err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, %v, want %+v", name, got, err, test.want)
		}
	}
}

func TestAGateHoldsTheResponse(t *testing.T) {
	var m Model
	gate := make(Gate)
	script := m.Script(Together{gate, Say("Now.")})
	gone, leave := context.WithCancel(t.Context())
	leave()
	if _, err := m.Respond(gone, []Message{{Text: script.Cue}}); !errors.Is(err, context.Canceled) || script.Asked() != 1 {
		t.Errorf("at the gate: %v, asked %d", err, script.Asked())
	}
	close(gate)
	if got, err := m.Respond(t.Context(), []Message{{Text: script.Cue}}); err != nil || got.Actions[0] != Say("Now.") {
		t.Errorf("past the gate: %+v, %v", got, err)
	}
}
