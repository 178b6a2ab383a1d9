package codex

import (
	"context"
	"errors"
	"sync"
)

// receipts lets whoever sends a message wait until Codex shows that it has taken it.
type receipts struct {
	mu      sync.Mutex
	waiting map[[2]string]chan error
}

// expect waits for a sign in a thread: a message's id or text, or the id of the turn that it opened.
func (r *receipts) expect(thread, sign string, outcome chan error) (forget func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting == nil {
		r.waiting = map[[2]string]chan error{}
	}
	r.waiting[[2]string{thread, sign}] = outcome
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.waiting, [2]string{thread, sign})
	}
}

func (r *receipts) confirm(thread, sign string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case r.waiting[[2]string{thread, sign}] <- err:
	default: // Nobody waits, or the first sign has come.
	}
}

func awaitReceipt(ctx context.Context, outcome chan error) error {
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return errors.New("it was handed to Codex, which has not started on it yet")
	}
}
