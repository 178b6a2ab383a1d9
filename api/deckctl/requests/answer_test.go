package requests

import (
	"fmt"
	"strings"
	"testing"

	"deckd/actors/deck"
)

func question(multiple bool, labels ...string) []deck.Question {
	q := deck.Question{Multiple: multiple}
	for _, label := range labels {
		q.Options = append(q.Options, deck.Option{Label: label})
	}
	return []deck.Question{q}
}

func TestMatch(t *testing.T) {
	colour, toppings := question(false, "Red", "Blue", "Red, Blue"), question(true, "Ham", "Egg", "Kale")
	for _, c := range []struct {
		questions   []deck.Question
		given, want string
	}{
		{colour, "2", `[["Blue"]]`},
		{colour, "blue", `[["Blue"]]`},
		{colour, "Red, Blue", `[["Red, Blue"]]`},
		{colour, "1, but darker", `[["1, but darker"]]`},
		{colour, "8080", `[["8080"]]`},
		{colour, "4", "there is no option 4"},
		{colour, "1,2", "it takes one option"},
		{colour, " ", "the answer is empty"},
		{colour, "dark|green", "asks 1 question and got 2 answers"},
		{toppings, "3, ham,3", `[["Kale" "Ham"]]`},
		{toppings, "Ham|2|more cheese", `[["Ham" "Egg" "more cheese"]]`},
		{append(colour, toppings...), "1|1,2", `[["Red"] ["Ham" "Egg"]]`},
		{append(colour, toppings...), "1", "asks 2 questions and got 1 answer"},
		{question(false, "2", "4", "8"), "2", `[["2"]]`},
		{question(false, "2", "4", "8"), "3", `[["3"]]`},
		{question(false, "Go", "GO"), "go", `[["go"]]`},
		{question(false), "1", `[["1"]]`},
	} {
		answers, err := new(answerOptions).match(c.questions, strings.Split(c.given, "|"))
		got := fmt.Sprintf("%q", answers)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q gives %s, want %s", c.given, got, c.want)
		}
	}
}

func TestAClosedQuestionTakesOnlyItsOptions(t *testing.T) {
	question := deck.Question{Closed: true, Options: []deck.Option{{Label: "Red"}, {Label: "Blue"}}}
	for text, fits := range map[string]bool{"blue": true, "2": true, "3": false, "Green": false} {
		if choices, err := new(answerOptions).choose(question, text); (err == nil) != fits {
			t.Errorf("%q gives %q, %v", text, choices, err)
		}
	}
}
