package model

import (
	"context"
	"time"
)

// Action is one thing that the model does in a response. A wire format turns it into its agent's tool.
type Action interface{ action() }

// The actions.
type (
	// Say is text. In a step without a tool, it ends the turn.
	Say string
	// Stream is text in pieces. Each is on the wire when say returns.
	Stream func(ctx context.Context, say func(piece string))
	// Shell runs a command.
	Shell string
	// Read reads a file.
	Read string
	// Write makes a file.
	Write struct{ Path, Text string }
	// Edit replaces text in a file that has been read.
	Edit struct{ Path, Old, New string }
	// Ask puts questions to the user.
	Ask []Question
	// DraftPlan saves a plan where the agent wants it.
	DraftPlan string
	// ProposePlan asks the user to approve the draft.
	ProposePlan struct{}
	// Delegate starts a subagent that follows another script.
	Delegate struct {
		Name   string
		Script *Script
	}
	// Tool calls a tool by the name that its agent gives it.
	Tool struct {
		Name  string
		Input map[string]any
	}
	// Fail refuses the request, and each retry, with an HTTP status.
	Fail int
	// Context is how many tokens the response says that it read.
	Context int
	// Gate keeps the response back until it is closed, so that a test need not race the agent.
	Gate chan struct{}
	// Decide chooses an action each time that its step is asked for.
	Decide func() Action
	// Together makes one response of several actions.
	Together []Action
)

// Timed streams pieces with a pause before each.
func Timed(pause time.Duration, pieces ...string) Stream {
	return func(ctx context.Context, say func(string)) {
		for _, piece := range pieces {
			select {
			case <-time.After(pause):
				say(piece)
			case <-ctx.Done():
				return
			}
		}
	}
}

// Fed streams what a test sends, until it closes the channel.
func Fed(pieces <-chan string) Stream {
	return func(ctx context.Context, say func(string)) {
		for {
			select {
			case piece, open := <-pieces:
				if !open {
					return
				}
				say(piece)
			case <-ctx.Done():
				return
			}
		}
	}
}

// Question is one question of an Ask.
type Question struct {
	Text     string
	Options  []string
	Multiple bool
}

func (Say) action()         {}
func (Stream) action()      {}
func (Shell) action()       {}
func (Read) action()        {}
func (Write) action()       {}
func (Edit) action()        {}
func (Ask) action()         {}
func (DraftPlan) action()   {}
func (ProposePlan) action() {}
func (Delegate) action()    {}
func (Tool) action()        {}
func (Fail) action()        {}
func (Context) action()     {}
func (Gate) action()        {}
func (Decide) action()      {}
func (Together) action()    {}
