// Package judge asks a model once: at an OpenAI-compatible endpoint, or through the Claude or the Codex CLI.
package judge

import (
	"errors"

	"deckd/actors/judge/grade"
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

// Open checks the options, and calls nothing.
func Open(options Options) (grade.Model, error) { return nil, errors.New("no judge") }
