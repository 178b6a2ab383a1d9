package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// The two ways in which deckd is missing.
var (
	ErrNotRunning = errors.New("deckd is not running; start it with `deckctl daemon start`")
	ErrFrozen     = errors.New("deckd does not answer and may be frozen; run `deckctl daemon restart`")
)

// Call performs a quick query within the Env's patience. A command or a patient query takes as long as deckd works on it.
func Call[In, Out any](ctx context.Context, env *Env, op ops.Op[In, Out], in In) (out Out, err error) {
	deckd, err := env.Client()
	if err != nil {
		return out, err
	}
	if op.Patient || op.Audited {
		out, err = callPatiently(ctx, env, deckd, op, in)
	} else {
		ctx, cancel := context.WithTimeout(ctx, env.Patience)
		defer cancel()
		out, err = client.Call(ctx, deckd, op, in)
	}
	if op.Audited && errors.Is(err, context.DeadlineExceeded) {
		return out, fmt.Errorf("%w, then see in `deckctl audit` whether this took effect", ErrFrozen)
	}
	return out, explain(err)
}

// explain turns a failure of the transport into its cause and its fix.
func explain(err error) error {
	_, refused := errors.AsType[*deck.Error](err)
	switch {
	case err == nil || refused:
		return err
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, syscall.EAGAIN): // EAGAIN: its backlog is full.
		return ErrFrozen
	case errors.Is(err, fs.ErrPermission):
		return errors.New("deckd's socket belongs to another user; run deckctl as that user, or set DECKD_HOME")
	case errors.Is(err, syscall.EINVAL):
		return errors.New("the path of deckd's socket is too long; set DECKD_HOME to a shorter folder")
	case errors.Is(err, client.ErrUnreachable):
		return ErrNotRunning
	}
	return fmt.Errorf("lost deckd (%w); check `deckctl daemon status`", err)
}

// Newest pages backwards through a list until it has count items or all, and returns them oldest first.
// fetch gets the oldest item so far, which at first is the zero value.
func Newest[T any](count uint, fetch func(oldest T, limit int) ([]T, error)) ([]T, error) {
	var pages [][]T
	var oldest T
	for count > 0 {
		limit := int(min(count, ops.MaxPage))
		page, err := fetch(oldest, limit)
		if err != nil {
			return nil, err
		}
		if pages = append(pages, page); len(page) < limit {
			break
		}
		oldest, count = page[0], count-uint(len(page))
	}
	slices.Reverse(pages)
	return slices.Concat(pages...), nil
}

// Listed deals with a listing that failed, is wanted as JSON or is empty. It reports false if the caller is to print the items.
func Listed[T any](env *Env, asJSON bool, items []T, failure error, none string) (bool, error) {
	switch {
	case failure != nil:
		return true, failure
	case asJSON:
		return true, screen.List(env.Out, items)
	case len(items) == 0:
		env.Note("%s", none)
	}
	return len(items) == 0, nil
}
