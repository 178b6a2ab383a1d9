// Package judge asks a model once: at an OpenAI-compatible endpoint, or through the Claude or the Codex CLI.
package judge

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/judge/grade"
	"deckd/actors/judge/redact"
)

// Options choose a model: by URL, or else by Agent.
type Options struct {
	URL   string // ends in /v1
	Key   string
	Agent string // claude or codex
	// Model and Effort may be empty for an agent, which then chooses.
	Model, Effort string
	Env           []string // that an agent inherits
	Loopback      bool     // nothing may leave the machine
}

var (
	errOffMachine = deck.Errorf(deck.Conflict, "deckd runs with --loopback, and sends nothing to a judge off this machine")
	errToolCall   = fmt.Errorf("%w: its model called a tool", grade.ErrNoVerdict)
	errTruncated  = fmt.Errorf("%w: it was cut off at the model's limit of tokens", grade.ErrNoVerdict)
	errTooLarge   = fmt.Errorf("%w: it is over %d MiB", grade.ErrNoVerdict, grade.MaxReply>>20)
)

// Open checks the options, and calls nothing.
func Open(options Options) (grade.Model, error) {
	switch {
	case options.URL != "":
		return openEndpoint(options)
	case options.Loopback:
		return nil, errOffMachine
	case options.Agent == "claude":
		return claude{options}, nil
	case options.Agent == "codex":
		return openCodex(options)
	}
	return nil, deck.Errorf(deck.Invalid, "%q cannot judge; use claude or codex", deck.Line(options.Agent, deck.NameLimit))
}

// Name implements grade.Model for every driver.
func (o Options) Name() string { return strings.TrimSuffix(cmp.Or(o.Model, o.Agent)+"@"+o.Effort, "@") }

// ofOnePrompt stands for the status of a failure that another prompt may not meet.
const ofOnePrompt = http.StatusBadRequest

// refusal words a provider's error, which may repeat the key. Only some statuses can be the fault of one prompt.
func (o Options) refusal(status int, who, words string) error {
	words, _ = redact.Text(deck.Clip(words, deck.TextLimit), o.Key)
	words = deck.Line(words, 2*deck.SummaryLimit)
	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		return fmt.Errorf("%s: %s", who, words)
	}
	return grade.Down("%s: %s", who, words)
}
