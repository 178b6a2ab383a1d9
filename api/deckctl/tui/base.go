// Package tui holds what deckctl's interactive programs share: measured text, prompts, the request card and the timer.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

const remarkFor = 4 * time.Second

// Base is the part of a Bubble Tea model that every program has. Only Update touches it: a command returns a func() for Update to run.
type Base struct {
	Ctx          context.Context
	Env          *cli.Env
	Calm, Colour bool
	// Latest returns a request as it is now, if that is known, and whether it is open.
	Latest func(id string) (request *deck.Request, open bool)
	// Shows reports whether a session is the one on the screen.
	Shows func(session string) bool

	Ruler
	Width, Height int
	Scroll, Page  int // of the text that scrolls; Page is how far a page key moves it
	Prompt        *Prompt
	Card          Card
	body          Memo
	HoldUntil     time.Time // no request takes an answer before this
	Remark        screen.Styled
	remarkUntil   time.Time // zero for one that stays until a key

	Now         time.Time
	Cmds        []tea.Cmd
	Wake, alarm time.Time // when the next layout is due, and when the running timer fires
}

// Alarm is a timer that has fired.
type Alarm time.Time

// NewBase returns a Base whose size is yet to come.
func NewBase(ctx context.Context, env *cli.Env) Base { return Base{Ctx: ctx, Env: env, Now: env.Now()} }

// Quiet returns surroundings whose notes and progress bars cannot write over the screen.
func Quiet(env *cli.Env) *cli.Env {
	return &cli.Env{
		Out: screen.New(io.Discard), Err: screen.New(io.Discard), Interactive: true,
		Patience: env.Patience, Now: env.Now, Paths: env.Paths,
	}
}

// Possible reports whether there is a terminal to run in.
func Possible(env *cli.Env) bool {
	return env.Interactive && env.Out.Terminal() && os.Getenv("TERM") != "dumb"
}

// framesPerSecond also sets how often Bubble Tea wakes in the half second after each change.
const framesPerSecond = 30

// Run gives the terminal to the program that holds this Base, until it ends.
func (b *Base) Run(program tea.Model, options ...tea.ProgramOption) error {
	options = append(options, tea.WithContext(b.Ctx), tea.WithFPS(framesPerSecond))
	if !b.Colour {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII)) // Its own test wants NO_COLOR to be a boolean.
	}
	_, err := tea.NewProgram(program, options...).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// SizeAgain is for the start: Bubble Tea reads the size before it listens for changes, and a new pane is often resized just then.
// Its own RequestWindowSize races with such a change.
func SizeAgain() tea.Cmd {
	return tea.Tick(250*time.Millisecond, func(time.Time) tea.Msg {
		if width, height, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 && height > 0 {
			return tea.WindowSizeMsg{Width: width, Height: height}
		}
		return nil
	})
}

// Begin opens an Update, and takes the messages that concern the Base.
func (b *Base) Begin(msg tea.Msg) {
	b.Now, b.Cmds, b.Wake = b.Env.Now(), nil, time.Time{}
	switch msg := msg.(type) {
	case func():
		msg()
	case Alarm:
		if b.alarm.Equal(time.Time(msg)) {
			b.alarm = time.Time{}
		}
	case tea.WindowSizeMsg:
		b.Width, b.Height = msg.Width, msg.Height
	case tea.ModeReportMsg:
		// Bubble Tea measures by grapheme from here on, and the layout has to agree with it.
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			b.Ruler, b.body = Ruler{ansi.GraphemeWidth}, Memo{}
		}
	}
}

// End closes an Update, and returns its commands.
func (b *Base) End() tea.Cmd {
	if at := b.Wake; !at.IsZero() && (b.alarm.IsZero() || at.Round(0).Before(b.alarm.Round(0))) {
		b.alarm = at
		b.Cmds = append(b.Cmds, tea.Tick(at.Sub(b.Now), func(time.Time) tea.Msg { return Alarm(at) }))
	}
	return tea.Batch(b.Cmds...)
}

// WakeAt asks for another layout. There is no other timer, so nothing runs that is not on the screen.
func (b *Base) WakeAt(at time.Time) {
	if at.After(b.Now) && (b.Wake.IsZero() || at.Before(b.Wake)) {
		b.Wake = at
	}
}

// Say makes a remark that passes.
func (b *Base) Say(format string, args ...any) {
	b.Remark, b.remarkUntil = screen.Plain.Of(fmt.Sprintf(format, args...)), b.Now.Add(remarkFor)
}

// Warn makes a remark that stays until a key.
func (b *Base) Warn(text string) { b.Remark, b.remarkUntil = screen.Yellow.Of(text), time.Time{} }

// Fail shows an error until a key.
func (b *Base) Fail(err error) { b.Remark, b.remarkUntil = screen.Red.Of(err.Error()), time.Time{} }

// RemarkLines hold the last remark.
func (b *Base) RemarkLines() []Line {
	if b.WakeAt(b.remarkUntil); !b.remarkUntil.IsZero() && !b.remarkUntil.After(b.Now) {
		b.Remark = screen.Styled{}
	}
	switch {
	case b.Remark.Text == "":
		return nil
	case b.remarkUntil.IsZero():
		return b.Prose(b.Remark.Style.Of(strings.ReplaceAll(b.Remark.Text, "\n", " ")), b.Width)
	}
	return []Line{{b.Remark}}
}

// Scrolled returns the part of lines that the person has scrolled to.
func (b *Base) Scrolled(lines []Line, height int) []Line {
	height = max(height, 0)
	b.Scroll, b.Page = max(min(b.Scroll, len(lines)-height), 0), max(height-1, 1)
	return slices.Clip(lines[b.Scroll:min(b.Scroll+height, len(lines))])
}

// Try performs an operation, and hands its outcome to the next Update.
func Try[In, Out any](b *Base, op ops.Op[In, Out], in In, then func(Out, error)) {
	TryOn(b, "", op, in, then)
}

// TryOn is Try on a worker, or on this machine if none is named.
func TryOn[In, Out any](b *Base, worker string, op ops.Op[In, Out], in In, then func(Out, error)) {
	b.Cmds = append(b.Cmds, func() tea.Msg {
		out, err := cli.Call(client.OnMachine(b.Ctx, worker), b.Env, op, in)
		return func() { then(out, err) }
	})
}

// Do performs an operation, and says why if it fails.
func Do[In, Out any](b *Base, op ops.Op[In, Out], in In, then func(Out)) { DoOn(b, "", op, in, then) }

// DoOn is Do on a worker, or on this machine if none is named.
func DoOn[In, Out any](b *Base, worker string, op ops.Op[In, Out], in In, then func(Out)) {
	TryOn(b, worker, op, in, func(out Out, err error) {
		if err != nil {
			b.Fail(err)
		} else {
			then(out)
		}
	})
}

// Excursion lends the terminal to something else, through tea.Exec.
type Excursion func() error

// Run implements tea.ExecCommand.
func (e Excursion) Run() error { return e() }

// SetStdin implements tea.ExecCommand.
func (Excursion) SetStdin(io.Reader) {}

// SetStdout implements tea.ExecCommand.
func (Excursion) SetStdout(io.Writer) {}

// SetStderr implements tea.ExecCommand.
func (Excursion) SetStderr(io.Writer) {}
