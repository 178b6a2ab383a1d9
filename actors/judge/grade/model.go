// Package grade has a model judge one episode: the rubrics, the prompt, and the reading of the reply.
package grade

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deckd/actors/deck"
)

// MaxReply bounds in bytes all that a model sends for one prompt.
const MaxReply = 1 << 20

// Model is asked once, with no tools and no memory.
type Model interface {
	// Name is the model, with its effort after an @.
	Name() string
	// Ask has left no process or connection behind when it returns. A Reply may come with an error, for what it has used.
	Ask(ctx context.Context, prompt Prompt) (Reply, error)
}

// Reply is what a model has answered.
type Reply struct {
	Text string
	// Usage is nil if the model has reported none.
	Usage *deck.Response
}

// ErrDown marks a failure that any episode would meet, such as a closed port or a missing login.
var ErrDown = errors.New("the judge is unavailable")

// Down makes such a failure.
func Down(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDown, fmt.Errorf(format, args...))
}

// Ask has a model judge within a timeout. The judgment has its cost, if that is known, also when there is no verdict.
func Ask(ctx context.Context, model Model, prompt Prompt, timeout time.Duration, prices deck.Pricer) (deck.Judgment, error) {
	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := model.Ask(limited, prompt)
	var judgment deck.Judgment
	switch {
	case err == nil:
		judgment, err = Parse(prompt, reply.Text)
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil && !errors.Is(err, ErrDown):
		err = fmt.Errorf("%w of %s", ErrTimeout, timeout)
	}
	judgment.Judge, judgment.At, judgment.Millis = model.Name(), time.Now().UTC(), int(time.Since(began).Milliseconds())
	if reply.Usage != nil {
		reply.Usage.At = began
		if cost, known := prices.Price(reply.Usage); known {
			judgment.CostUSD = new(cost.USD())
		}
	}
	return judgment, err
}

// ErrTimeout marks a call that was ended for taking too long.
var ErrTimeout = errors.New("the judge gave no answer within its timeout")
