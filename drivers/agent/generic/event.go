package generic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

// The limits that docs/own-agent.md states. deckd would cut options past them, and the agent get back a label it never gave.
const (
	maxEventBytes  = 1 << 20
	maxOptions     = 32
	maxOptionBytes = 4 * deck.SummaryLimit
)

var eventNames = []string{"start", "prompt", "tool", "tool_end", "permission", "question", "reply", "turn_end", "error", "end"}

// event is the documented format.
type event struct {
	Session   string `json:"session"`
	Event     string `json:"event"`
	Text      string `json:"text"`
	Cwd       string `json:"cwd"`
	Title     string `json:"title"`
	Model     string `json:"model"`
	PID       int32  `json:"pid"`
	Stoppable bool   `json:"stoppable"`

	Call    string          `json:"call"`
	Tool    string          `json:"tool"`
	Command string          `json:"command"`
	File    string          `json:"file"`
	Input   json.RawMessage `json:"input"`
	Result  deck.Result     `json:"result"`

	Options  []string `json:"options"`
	Multiple bool     `json:"multiple"`
	Closed   bool     `json:"closed"`
}

func invalid(format string, args ...any) error { return deck.Errorf(deck.Invalid, format, args...) }

// parse is strict, unlike those for other agents: its author is there to read the error, and a misspelt field would be lost unseen.
func parse(payload []byte) (*event, error) {
	if len(payload) > maxEventBytes {
		return nil, deck.Errorf(deck.TooLarge, "an event is at most %d bytes, and this one has %d", maxEventBytes, len(payload))
	}
	var e event
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(payload, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&e)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		wanted := map[reflect.Kind]string{reflect.String: "text", reflect.Int32: "a process id", reflect.Bool: "true or false", reflect.Slice: "a list of texts"}
		return nil, invalid("%q takes %s, not a JSON %s", mismatch.Field, wanted[mismatch.Type.Kind()], deck.Line(mismatch.Value, deck.NameLimit))
	} else if ok || errors.Is(err, io.EOF) {
		return nil, invalid(`an event is a JSON object, such as {"session":"job-1","event":"start"}`)
	} else if err != nil {
		return nil, invalid("cannot read the event: %s", deck.Line(strings.TrimPrefix(err.Error(), "json: "), deck.SummaryLimit))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, invalid("something follows the event; post one at a time")
	}
	return &e, e.check()
}

func (e *event) check() error {
	usesTool := e.Event == "tool" || e.Event == "permission"
	switch {
	case e.Session == "":
		return invalid(`an event needs "session", an id of your choice`)
	case !slices.Contains(eventNames, e.Event):
		return invalid(`"event" must be one of %s, not %q`, strings.Join(eventNames, ", "), deck.Line(e.Event, deck.NameLimit))
	case e.PID < 0:
		return invalid(`"pid" takes a process id, not %d`, e.PID)
	case len(e.Cwd) > deck.PathLimit || len(e.File) > deck.PathLimit:
		return invalid(`"cwd" and "file" are at most %d bytes`, deck.PathLimit)
	case e.Cwd != "" && !absolute(e.Cwd) || e.File != "" && !absolute(e.File):
		return invalid(`"cwd" and "file" must be absolute paths`)
	case len(e.Call) > deck.NameLimit:
		return invalid(`"call" is at most %d bytes`, deck.NameLimit)
	case e.Call == "" && (e.Event == "tool" || e.Event == "tool_end"):
		return invalid(`a %s event needs "call", an id of your choice`, e.Event)
	case usesTool && strings.TrimSpace(e.Tool) == "":
		return invalid(`a %s event needs "tool", its name`, e.Event)
	case e.Command != "" && e.File != "":
		return invalid(`a call has "command" or "file", not both`)
	case !slices.Contains(e.Result.Values(), cmp.Or(e.Result, deck.Succeeded)):
		return invalid(`"result" must be succeeded, failed or not_run, not %q`, deck.Line(string(e.Result), deck.NameLimit))
	case e.Event == "question":
		return e.checkQuestion()
	case len(e.Options) > 0:
		return invalid(`"options" go with a question only`)
	}
	return nil
}

// absolute takes another system's paths too, since an event may come over TCP.
func absolute(path string) bool {
	return watch.LocalPath(path) != "" || path[0] == '/' || path[0] == '\\' || len(path) > 2 && path[1] == ':'
}

func (e *event) checkQuestion() error {
	switch {
	case strings.TrimSpace(e.Text) == "":
		return invalid(`a question needs "text"`)
	case len(e.Options) > maxOptions:
		return invalid("a question has at most %d options, not %d", maxOptions, len(e.Options))
	case e.Closed && len(e.Options) == 0:
		return invalid(`a closed question needs "options"`)
	}
	for i, option := range e.Options {
		if strings.TrimSpace(option) == "" || len(option) > maxOptionBytes || slices.Index(e.Options, option) < i {
			return invalid("option %d must be 1 to %d bytes, and differ from the others", i+1, maxOptionBytes)
		}
	}
	return nil
}
