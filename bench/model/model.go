// Package model stands in for a language model: a test writes a script, and the agent that is
// prompted with its cue is led through it. Subpackages speak each provider's wire format.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// What the model says outside a script.
const (
	Finished = "Done."
	Title    = "Scripted session"
	Summary  = "Scripted summary."
	Failure  = "scripted failure"
)

// DefaultContext is the size of a conversation whose step gives none.
const DefaultContext = 1300

// Model holds scripts. The zero value is ready.
type Model struct {
	mu            sync.Mutex
	scripts       []*Script
	turns, chores Bill
	headers       sync.Map
	judge         atomic.Pointer[func(prompt, body string, again bool) Action]
}

// Script is a run of responses, one for each step.
type Script struct {
	// Cue is the text that starts the script when a prompt holds it.
	Cue string

	mu      sync.Mutex
	steps   []Action
	asked   int
	results []Result
	heard   string
	body    []byte
	longest []byte
}

// Result is what the agent told the model about one tool call.
type Result struct {
	Text   string
	Failed bool
}

// Message is one side's part of a conversation, in no provider's format.
type Message struct {
	FromModel bool
	Text      string
	Results   []Result
}

// Response is what the model does next.
type Response struct {
	Actions []Action // text and tools only
	Context int
	Status  int // not zero for a failure
	Chore   bool
}

var cue = regexp.MustCompile(`Follow script (\d+)\.`)

// Script adds a script.
func (m *Model) Script(steps ...Action) *Script {
	m.mu.Lock()
	defer m.mu.Unlock()
	script := &Script{Cue: fmt.Sprintf("Follow script %d.", len(m.scripts)+1), steps: steps}
	m.scripts = append(m.scripts, script)
	return script
}

// Respond continues a conversation. Its place in the script comes from the conversation alone,
// so retries, resumed sessions and parallel agents need no bookkeeping.
func (m *Model) Respond(ctx context.Context, conversation []Message) (Response, error) {
	response := Response{Context: DefaultContext}
	if script, since := m.find(conversation); script != nil {
		script.hear(conversation)
		if err := response.add(ctx, script.next(since)); err != nil {
			return Response{}, err
		}
	}
	if len(response.Actions) == 0 {
		response.Actions = []Action{Say(Finished)}
	}
	return response, nil
}

// Request is what an agent asks, in any provider's format.
type Request interface {
	// Chore answers a request that is no part of a script, such as for a title.
	Chore() (text string, ok bool)
	Conversation() []Message
}

// SetHeader adds a header to every response from now on, as a provider does to report plan limits.
func (m *Model) SetHeader(name, value string) { m.headers.Store(name, value) }

// Answer reads a request into asked and responds to it. It reports false if the request was refused or the agent has hung up.
func (m *Model) Answer(w http.ResponseWriter, r *http.Request, asked Request) (Response, bool) {
	body, _ := io.ReadAll(r.Body) // One that is cut short does not decode.
	if err := json.Unmarshal(body, asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return Response{}, false
	}
	defer m.headers.Range(func(name, value any) bool { // Last, since a step may set one.
		w.Header().Set(name.(string), value.(string))
		return true
	})
	if action := m.asJudge(asked.Conversation(), body); action != nil {
		response := Response{Context: DefaultContext}
		err := response.add(r.Context(), action)
		return response, err == nil
	}
	if text, ok := asked.Chore(); ok {
		return Response{Actions: []Action{Say(text)}, Context: DefaultContext, Chore: true}, true
	}
	conversation := asked.Conversation()
	if script, _ := m.find(conversation); script != nil {
		script.mu.Lock()
		if script.body = body; len(body) > len(script.longest) {
			script.longest = body
		}
		script.mu.Unlock()
	}
	response, err := m.Respond(r.Context(), conversation)
	return response, err == nil
}

// find returns the script that was cued last, and the messages since.
func (m *Model) find(conversation []Message) (*Script, []Message) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, message := range slices.Backward(conversation) {
		cues := cue.FindAllStringSubmatch(message.Text, -1)
		if message.FromModel || len(cues) == 0 {
			continue
		}
		if number, _ := strconv.Atoi(cues[len(cues)-1][1]); number >= 1 && number <= len(m.scripts) {
			return m.scripts[number-1], conversation[i+1:]
		}
	}
	return nil, nil
}

func (s *Script) hear(conversation []Message) {
	var texts []string
	for _, message := range conversation {
		for _, result := range message.Results {
			texts = append(texts, result.Text)
		}
		if !message.FromModel {
			texts = append(texts, message.Text)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = strings.Join(texts, "\n")
}

func (s *Script) next(since []Message) Action {
	s.mu.Lock()
	defer s.mu.Unlock()
	step := 0
	s.results = nil
	for _, message := range since {
		if message.FromModel {
			step++
		}
		s.results = append(s.results, message.Results...)
	}
	s.asked = max(s.asked, step+1)
	if step >= len(s.steps) {
		return Together{}
	}
	return s.steps[step]
}

func (r *Response) add(ctx context.Context, action Action) error {
	switch action := action.(type) {
	case Together:
		for _, part := range action {
			if err := r.add(ctx, part); err != nil {
				return err
			}
		}
	case Decide:
		return r.add(ctx, action())
	case Gate:
		select {
		case <-action:
		case <-ctx.Done():
			return ctx.Err()
		}
	case Fail:
		r.Status = int(action)
	case Context:
		r.Context = int(action)
	default:
		r.Actions = append(r.Actions, action)
	}
	return nil
}

// Rewrite replaces the steps, for a cue that is to be sent again.
func (s *Script) Rewrite(steps ...Action) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = steps
}

// Asked is how many steps the agent has asked for, one that waits at a gate included.
func (s *Script) Asked() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked
}

// Results are the outcomes of the script's tool calls so far.
func (s *Script) Results() []Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.results)
}

// Heard is all that the agent told the model when it last asked for a step, earlier turns included.
func (s *Script) Heard() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heard
}

// Body is the JSON of the last request for a step, with its model, effort, system prompt and images.
func (s *Script) Body() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.body)
}

// LongestBody is Body where a request for a title may have come after the step's own.
func (s *Script) LongestBody() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.longest)
}
