package terminal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	// MaxTerminals bounds the terminals, lost ones included.
	MaxTerminals = 1000
	// startTimeout covers a slow checkout, and an agent that must start a server first.
	startTimeout = 2 * time.Minute
	// Until someone attaches, a terminal is large enough for an agent's dialogs to show whole.
	defaultColumns, defaultRows = 120, 40
	maxColumns, maxRows         = 1000, 500
)

// Order asks for an agent in a terminal.
type Order struct {
	Agent, Dir, Title string
	Worktree          bool
	Args, Env         []string
	Size              deck.TerminalSize
	// Key is the same for repeats of one command.
	Key string
	// Local means that it came over the Unix socket. Any other can name only a folder that is among the options, and no arguments.
	Local bool
}

// Start opens a terminal with a new conversation.
func (t *Terminals) Start(ctx context.Context, order Order) (deck.SessionDetail, error) {
	if !order.Local {
		options, err := t.LaunchOptions(ctx)
		if err != nil {
			return deck.SessionDetail{}, err
		}
		if !slices.Contains(options.Folders, order.Dir) {
			return deck.SessionDetail{}, deck.Errorf(deck.Forbidden, "from here an agent starts only where one has run before; for another folder, use `deckctl new` on that machine")
		}
	}
	if order.Key == "" {
		return t.open(ctx, order, "")
	}
	started, err, _ := t.starts.Do(order.Key, func() (any, error) {
		if err := t.lock(ctx); err != nil {
			return deck.SessionDetail{}, err
		}
		for _, r := range t.records {
			if r.Key == order.Key {
				defer t.mu.Unlock()
				return t.Sessions.Find(ctx, r.Session)
			}
		}
		t.mu.Unlock()
		return t.open(ctx, order, "")
	})
	return started.(deck.SessionDetail), err
}

// Resume opens a terminal on a past conversation, in its own agent and folder. One that runs in a terminal already is returned as it is.
func (t *Terminals) Resume(ctx context.Context, name string, order Order) (deck.SessionDetail, error) {
	past, err := t.FindPast(ctx, name)
	if err == nil && t.Vacate != nil {
		err = t.Vacate(ctx, past.ID)
	}
	if err != nil {
		return deck.SessionDetail{}, err
	}
	if err := t.lock(ctx); err != nil {
		return deck.SessionDetail{}, err
	}
	_, err = t.settle(ctx)
	r := t.holding(past.ID)
	live, running := t.Sessions.Live(past.ID)
	switch {
	case err != nil:
	case t.busy[past.ID] || r != nil && t.busy[r.ID]:
		err = deck.Errorf(deck.Conflict, "session %s is starting or ending just now", past.ID)
	case running && !live.Seat.Respawns && live.Pane.Terminal == "":
		err = deck.Errorf(deck.Conflict, "session %s still runs in its own terminal; exit it there first", past.ID)
	}
	if err != nil || r != nil && r.Lost == "" {
		t.mu.Unlock()
		return live, err
	}
	t.busy[past.ID] = true
	if r != nil {
		t.busy[r.ID] = true
	}
	t.mu.Unlock()
	defer t.release(past.ID)
	if r != nil {
		return t.relaunch(ctx, r, order)
	}
	order.Agent, order.Dir, order.Worktree = past.Agent, cmp.Or(order.Dir, past.Cwd), false
	return t.open(ctx, order, past.ID)
}

// FindPast finds any session of this machine, live or only in history. It takes the folder only from this machine's own records, since a session's cwd may have come over the network.
func (t *Terminals) FindPast(ctx context.Context, name string) (deck.Conversation, error) {
	seen, err := t.Sessions.Find(ctx, name)
	if err != nil && deck.CodeOf(err) != deck.NotFound {
		return deck.Conversation{}, err
	}
	past, missing := t.Past.Conversation(ctx, cmp.Or(seen.ID, name))
	if err == nil && deck.CodeOf(missing) == deck.NotFound || err == nil && past.ID != seen.ID {
		return deck.Conversation{ID: seen.ID, Agent: seen.Agent, Cwd: seen.Seat.Dir, StartedAt: seen.StartedAt}, nil
	}
	if missing == nil && !deck.ValidID(past.ID) {
		return past, deck.Errorf(deck.Conflict, "that conversation has no id that its agent could resume")
	}
	return past, missing
}

func (t *Terminals) release(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.busy, id)
	select {
	case t.released <- struct{}{}:
	default:
	}
}

func (o *Order) check(launchers map[string]deck.Launcher) error {
	switch info, err := os.Stat(o.Dir); {
	case launchers[o.Agent] == nil:
		return deck.Errorf(deck.Invalid, "unknown agent %q; use %s", deck.Line(o.Agent, deck.NameLimit), strings.Join(slices.Sorted(maps.Keys(launchers)), ", "))
	case !filepath.IsAbs(o.Dir):
		return deck.Errorf(deck.Invalid, "the folder must be an absolute path")
	case err != nil:
		return deck.Errorf(deck.Conflict, "cannot use the folder %s: %v", deck.Line(o.Dir, deck.PathLimit), errors.Unwrap(err))
	case !info.IsDir():
		return deck.Errorf(deck.Invalid, "%s is not a folder", deck.Line(o.Dir, deck.PathLimit))
	case slices.ContainsFunc(slices.Concat(o.Args, o.Env), func(word string) bool { return strings.ContainsRune(word, 0) }):
		return deck.Errorf(deck.Invalid, "an argument or variable holds a NUL, which no program can take")
	}
	return deck.CheckTitle(o.Title)
}

// fit gives a size within the limits; a missing one gets the default.
func fit(size deck.TerminalSize) deck.TerminalSize {
	size.Columns, size.Rows = min(max(cmp.Or(size.Columns, defaultColumns), 10), maxColumns), min(max(cmp.Or(size.Rows, defaultRows), 2), maxRows)
	return size
}

func newName() string { return "t" + strings.ToLower(rand.Text()[:8]) }

func (t *Terminals) open(ctx context.Context, order Order, session string) (_ deck.SessionDetail, err error) {
	if err := cmp.Or(order.check(t.Launchers), t.Host.Check()); err != nil {
		return deck.SessionDetail{}, err
	}
	r := &Record{Version: RecordVersion, Key: order.Key, Args: order.Args, Env: deck.Inherit(order.Env), Terminal: deck.Terminal{
		ID: newName(), Agent: order.Agent, Dir: filepath.Clean(order.Dir), Title: deck.Line(order.Title, deck.NameLimit), Session: session,
		OpenedAt: time.Now().Truncate(time.Millisecond).UTC(),
	}}
	if err := t.lock(ctx); err != nil {
		return deck.SessionDetail{}, err
	}
	full := len(t.records)+len(t.busy) >= MaxTerminals
	t.busy[r.ID] = true
	t.mu.Unlock()
	defer t.release(r.ID)
	if full {
		return deck.SessionDetail{}, deck.Errorf(deck.TooLarge, "there are %d terminals already; remove some with `deckctl rm`", MaxTerminals)
	}
	// From here on it runs to its end, so that a caller who leaves strands no worktree or window.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	undo := func() {}
	if order.Worktree {
		r.Worktree = "deckd/" + strings.TrimPrefix(slug(r.Title)+"-"+r.ID, "-")
		if r.Dir, undo, err = t.Machine.AddWorktree(ctx, r.Dir, r.Worktree, r.ID); err != nil {
			return deck.SessionDetail{}, err
		}
	}
	spec, err := t.prepare(ctx, r, order.Size, false)
	if err != nil {
		undo()
		return deck.SessionDetail{}, err
	}
	return t.launch(ctx, r, spec)
}

// slug keeps what is safe in a branch's name.
func slug(title string) string {
	const most = 5
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return strings.Join(words[:min(len(words), most)], "-")
}

// prepare readies a start of the record, which nothing else may see yet.
func (t *Terminals) prepare(ctx context.Context, r *Record, size deck.TerminalSize, again bool) (Spec, error) {
	launcher, env := t.Launchers[r.Agent], r.Env
	if launcher == nil {
		return Spec{}, deck.Errorf(deck.Conflict, "this deckd cannot start %s", r.Agent)
	}
	if len(env) == 0 {
		env = deck.Inherit(t.Env)
	}
	launched, err := launcher.Prepare(ctx, deck.Launch{Terminal: r.ID, Dir: r.Dir, Session: r.Session, Args: r.Args, Again: again, Env: slices.Clone(env)})
	if err != nil {
		return Spec{}, err
	}
	if launched.Command[0], err = t.Machine.LookPath(launched.Command[0], r.Dir, env); err != nil {
		return Spec{}, err
	}
	size, now := fit(size), time.Now().UTC()
	r.Window, r.PID, r.AgentPID, r.Lost, r.HostLost = r.ID+"-"+newName(), 0, 0, "", false
	r.Session, r.StartedAt, r.SessionAt = cmp.Or(launched.Session, deck.StartupID(r.Agent, rand32(), now)), now, now
	return Spec{
		Name: r.Window, Dir: r.Dir, Command: launched.Command, Columns: size.Columns, Rows: size.Rows,
		Env: slices.Concat(env, launched.Env, []string{deck.TerminalVariable + "=" + r.ID}),
	}, nil
}

func rand32() int { return int(mathrand.Int32()) } //nolint:gosec // Unique, not secret.

// launch stores the record before it opens the window, so that no crash leaves an agent that deckd does not know.
func (t *Terminals) launch(ctx context.Context, r *Record, spec Spec) (deck.SessionDetail, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	other := t.holding(r.Session)
	if live, running := t.Sessions.Live(r.Session); running && !live.Seat.Respawns || other != nil && other.ID != r.ID && other.Lost == "" {
		return deck.SessionDetail{}, deck.Errorf(deck.Conflict, "session %s is running already; see `deckctl show`", r.Session)
	}
	before := t.records[r.ID]
	err := t.Records.Save(r)
	if err == nil {
		err = t.Host.Open(ctx, spec)
	}
	if err != nil && before != nil {
		return deck.SessionDetail{}, errors.Join(err, t.Records.Save(before))
	} else if err != nil {
		return deck.SessionDetail{}, errors.Join(err, t.Records.Delete(r.ID))
	}
	t.records[r.ID] = r
	windows, err := t.Host.List(ctx)
	if err == nil {
		err = errors.Join(t.adopt(ctx, r, windows[r.Window]), t.supersede(r))
	}
	live, _ := t.Sessions.Live(r.Session)
	return live, err
}

// adopt notes a new window's process, and puts its session on the board.
func (t *Terminals) adopt(ctx context.Context, r *Record, window Window) error {
	r.PID, r.TTY = window.PID, window.TTY
	if err := t.Records.Save(r); err != nil {
		return err
	}
	events := append([]deck.Event{{Kind: deck.KindStart, Text: "started by deckd", At: r.StartedAt, Facts: deck.Facts{Cwd: r.Dir}, Seat: deck.Seat{Dir: r.Dir}}}, t.seat(r)...)
	events[0].Seat.Pane, events[0].Seat.SeatedAt = t.pane(r), r.OpenedAt
	if _, silent := t.Launchers[r.Agent].(Plain); silent {
		events = append(events, deck.Event{Kind: deck.KindStatus, Status: deck.Idle})
	}
	return t.Sessions.ReportAll(ctx, report(r, r.Session, events...))
}
