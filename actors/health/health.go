// Package health collects what has gone wrong in this run, for doctor and the page.
package health

import (
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

// Problems counts problems by code. Codes are constants, so it stays small.
type Problems struct {
	log *slog.Logger

	mu     sync.Mutex
	byCode map[string]deck.Problem
}

// New returns an empty set.
func New(log *slog.Logger) *Problems {
	return &Problems{log: log, byCode: map[string]deck.Problem{}}
}

// Report counts a problem. The details go only to the log, where repeats thin out.
func (p *Problems) Report(problem deck.Problem, details ...any) {
	p.mu.Lock()
	problem.Count, problem.LastAt = p.byCode[problem.Code].Count+1, time.Now().UTC()
	p.byCode[problem.Code] = problem
	p.mu.Unlock()

	log := p.log.Debug
	if powerOfTwo := problem.Count&(problem.Count-1) == 0; powerOfTwo {
		log = p.log.Warn
	}
	log(problem.Message, append(details, "code", problem.Code, "count", problem.Count)...)
}

// Contain turns a panic into a problem instead of deckd's end. It is deferred in goroutines that no supervisor watches.
func (p *Problems) Contain(what string) {
	if cause := recover(); cause != nil {
		p.Report(deck.Problem{Code: "panic", Message: "part of deckd panicked", Fix: "report a bug with the stack from the log"},
			"in", what, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
	}
}

// Clear forgets a problem that has passed.
func (p *Problems) Clear(problem deck.Problem) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.byCode, problem.Code)
}

// List returns the problems by code.
func (p *Problems) List() []deck.Problem {
	p.mu.Lock()
	defer p.mu.Unlock()
	list := slices.AppendSeq([]deck.Problem{}, maps.Values(p.byCode))
	slices.SortFunc(list, func(a, b deck.Problem) int { return strings.Compare(a.Code, b.Code) })
	return list
}
