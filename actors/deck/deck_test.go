package deck_test

import (
	"flag"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"deckd/actors/deck"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestClippedTextFitsAndStaysValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(8, 40).Draw(t, "limit")
		for _, clip := range []func(string, int) string{deck.Clip, deck.ClipMiddle, deck.Line, deck.LastLine} {
			if got := clip(text, limit); len(got) > limit || !utf8.ValidString(got) {
				t.Fatalf("got %q", got)
			}
		}
		if strings.Contains(deck.Line(text, limit)+deck.LastLine(text, limit), "\n") {
			t.Fatal("a line has a break")
		}
		if len(text) <= limit && (deck.Clip(text, limit) != text || deck.ClipMiddle(text, limit) != text) {
			t.Fatal("text that fits was changed")
		}
	})
}

func TestIDsSortByTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.UnixMicro(rapid.Int64Range(1, 1<<54).Draw(t, "at"))
		earlier, later := deck.NewID(at), deck.DerivedID(at.Add(time.Microsecond), "x")
		if earlier >= later || !deck.ValidID(earlier) {
			t.Fatalf("%s, then %s", earlier, later)
		}
	})
}

func TestAnswersMustFitTheirRequest(t *testing.T) {
	shell := deck.Request{Kind: deck.PermissionRequest, RequestDetail: deck.RequestDetail{Command: "ls", Editable: true, Grants: []deck.Grant{{ID: "1"}}}}
	edit := deck.Request{Kind: deck.PermissionRequest}
	questions := deck.Request{Kind: deck.QuestionRequest, RequestDetail: deck.RequestDetail{Questions: []deck.Question{{}, {Multiple: true}}}}
	form := deck.Request{RequestDetail: deck.RequestDetail{Questions: []deck.Question{{Closed: true, Options: []deck.Option{{Label: "a"}}}, {Number: true}}}}
	for _, c := range []struct {
		request deck.Request
		answer  deck.Answer
		refusal string
	}{
		{shell, deck.Answer{Decision: deck.Allow, Grant: "1", Command: "ls -l"}, ""},
		{shell, deck.Answer{Decision: deck.Deny, Reason: "no"}, ""},
		{questions, deck.Answer{Decision: deck.Deny}, ""},
		{questions, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"a"}, {"b", "c"}}}, ""},
		{shell, deck.Answer{}, "decision must be"},
		{shell, deck.Answer{Decision: deck.Deny, Always: true}, `"allow" only`},
		{shell, deck.Answer{Decision: deck.Allow, Grant: "2"}, "no grant"},
		{shell, deck.Answer{Decision: deck.Allow, Command: " "}, "blank"},
		{shell, deck.Answer{Decision: deck.Allow, Command: "pwd", Always: true}, "allowed once"},
		{deck.Request{RequestDetail: deck.RequestDetail{Command: "ls"}}, deck.Answer{Decision: deck.Allow, Command: "pwd"}, "cannot take an edited"},
		{form, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"a"}, {"1.5"}}}, ""},
		{form, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"b"}, {"1"}}}, "one of its options"},
		{form, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"a"}, {"many"}}}, "takes a number"},
		{edit, deck.Answer{Decision: deck.Allow, Command: "pwd"}, "no command"},
		{questions, deck.Answer{Decision: deck.Allow}, "asks 2"},
		{questions, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"a", "b"}, {"c"}}}, "takes one"},
		{questions, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"a"}, {}}}, "question 2 has no"},
	} {
		err := c.answer.Check(c.request)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%+v: got %v, want %q", c.answer, err, c.refusal)
		}
	}
}
