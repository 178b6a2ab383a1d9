package terminals

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/muesli/cancelreader"
	"golang.org/x/term"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

const (
	detachKey = 'Q' & 0x1f
	// sizePause stands in for a signal that Windows lacks.
	sizePause = 250 * time.Millisecond
	// leaveModes undoes what the worker's tmux has no time to: mouse, focus, paste and key modes, margins, colours, the cursor and its screen.
	leaveModes = "\x18\x1b[?1000;1002;1003;1004;1006;2004;2031;1l\x1b>\x1b[>4m\x1b[r\x1b[m\x1b[?25h\x1b[?1049l"
)

var errDetached = errors.New("detached")

// startOn starts an agent on a worker, which gets nothing of this machine's.
func (o *opening) startOn(ctx context.Context, worker, folder string, order ops.NewSession) (session deck.SessionDetail, err error) {
	ctx = client.OnMachine(ctx, worker)
	offer, err := cli.Call(ctx, o.Env, ops.LaunchOptions, ops.None{})
	switch {
	case err != nil:
		return session, err
	case offer.Problem != "":
		return session, fmt.Errorf("on %s: %s", worker, screen.Line(offer.Problem))
	case !slices.Contains(offer.Agents, order.Agent):
		return session, fmt.Errorf("%s has no %s; it has %s", worker, order.Agent, screen.Line(strings.Join(offer.Agents, ", ")))
	}
	if order.Dir, err = cli.OfferedFolder(worker, folder, offer.Folders); err != nil {
		return session, err
	}
	order.Surroundings = o.size()
	return cli.Call(ctx, o.Env, ops.StartSession, order)
}

func ownSize() (size deck.TerminalSize) {
	size.Columns, size.Rows, _ = term.GetSize(int(os.Stdin.Fd())) // Without it, the terminal keeps its own.
	return size
}

// attachRelayed shows a worker's terminal through the hub: only for viewing, unless the worker allows act.
func attachRelayed(ctx context.Context, env *cli.Env, session deck.Session) error {
	deckd, err := env.Client()
	if err != nil {
		return err
	}
	size, typing := ownSize(), env.MayAct(session)
	terminal, err := deckd.Attach(ctx, ops.Attachment{SessionRef: ops.SessionRef{ID: session.ID}, Typing: typing, Columns: size.Columns, Rows: size.Rows})
	if err != nil {
		return err
	}
	defer terminal.Close()
	if !typing {
		defer env.Note("%s does not allow its hub to type, so no key was sent.", screen.Line(session.Machine))
	}
	err = show(ctx, terminal)
	closed, said := errors.AsType[websocket.CloseError](err)
	switch {
	case errors.Is(err, errDetached):
		env.Note("Detached. It keeps running; come back with `deckctl attach %s`.", session.ID)
	case !said || closed.Code != websocket.StatusNormalClosure:
		return fmt.Errorf("lost the terminal on %s: %s", screen.Line(session.Machine), screen.Line(cmp.Or(closed.Reason, err.Error())))
	}
	return nil
}

// show lends this terminal to the other, and returns what ended that.
func show(ctx context.Context, terminal *client.Terminal) error {
	keys, err := cancelreader.NewReader(os.Stdin) // `top` reads on afterwards, and must lose no key.
	if err != nil {
		return err
	}
	defer keys.Close()
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	running.Go(func() { end(passKeys(ctx, keys, terminal)) })
	running.Go(func() { passSize(ctx, terminal) })
	for err == nil {
		var output []byte
		if output, err = terminal.Output(ctx); err == nil {
			_, err = os.Stderr.Write(output) // It is the terminal, where standard output may be a pipe.
		}
	}
	if end(err); keys.Cancel() {
		running.Wait()
	}
	fmt.Fprint(os.Stderr, leaveModes)
	return cmp.Or(term.Restore(int(os.Stdin.Fd()), before), context.Cause(ctx))
}

func passKeys(ctx context.Context, keys cancelreader.CancelReader, terminal *client.Terminal) error {
	for buffer := make([]byte, 4096); ; {
		n, err := keys.Read(buffer)
		typed, _, detaches := bytes.Cut(buffer[:n], []byte{detachKey})
		if len(typed) > 0 {
			err = terminal.Type(ctx, typed)
		}
		if detaches {
			return errDetached
		} else if err != nil {
			return err
		}
	}
}

func passSize(ctx context.Context, terminal *client.Terminal) {
	for last := ownSize(); ; {
		if !deck.Sleep(ctx, sizePause) {
			return
		}
		if now := ownSize(); now != last {
			last = now
			_ = terminal.Resize(ctx, now) // A lost link fails the read too.
		}
	}
}
