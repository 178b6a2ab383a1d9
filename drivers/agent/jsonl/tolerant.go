package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"

	"deckd/actors/deck"
)

// Tolerant is json.Unmarshal, but passes over a field of another type than expected, which a later release of an agent may send.
func Tolerant(text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil
	}
	return err
}

// Hook decodes a payload in the format that Claude Code, Codex and Gemini CLI share. It must fill event and session, which point into it.
func Hook(text []byte, into any, event, session *string) error {
	if err := Tolerant(bytes.TrimPrefix(text, []byte("\ufeff")), into); err != nil {
		return deck.Errorf(deck.Invalid, "the payload is not a JSON object: %s", deck.Line(err.Error(), deck.SummaryLimit))
	}
	if *event == "" || *session == "" {
		return deck.Errorf(deck.Invalid, "the payload needs hook_event_name and session_id as strings")
	}
	return nil
}
