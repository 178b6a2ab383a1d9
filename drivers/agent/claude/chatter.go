package claude

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/child"
	"deckd/drivers/agent/launch"
	"deckd/drivers/process"
)

// chatter drives Claude Code over its stream-json protocol.
type chatter struct {
	agent.Host
	home string

	mu       sync.Mutex
	children map[string]*child.Child // by session
}

var streaming = []string{
	"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--permission-prompt-tool", "stdio",
}

// Open implements deck.Chatter.
func (c *chatter) Open(ctx context.Context, order deck.ChatLaunch, sink deck.ChatSink) (deck.ChatProcess, error) {
	session := cmp.Or(order.Session, uuid.NewString())
	args := []string{"--resume=" + session}
	if c.transcript(deck.Past{Session: order.Session}) == "" {
		args = []string{"--session-id=" + session}
	}
	for _, folder := range order.Folders {
		args = append(args, "--add-dir="+folder)
	}
	if order.Model != "" {
		args = append(args, "--model="+order.Model)
	}
	if order.Mode != "" {
		args = append(args, "--permission-mode="+order.Mode)
	}
	args = append(args, dutyArgs(order)...)
	greeting := object{"hooks": callbacks()}
	if order.Instructions != "" { // A snapshot would keep the prompt that the conversation began with.
		greeting["appendSystemPrompt"], greeting["systemPromptSnapshot"] = order.Instructions, false
	}
	chat := newChat(c.Host, sink, session, order)
	withheld, err := c.start(ctx, chat, order, args, greeting)
	if err != nil {
		return nil, err
	}
	if err = chat.begin(ctx, order, cmp.Or(chat.offer.Mode, order.Mode)); err == nil && len(order.Tools.Command) > 0 {
		err = chat.awaitTools(ctx)
	}
	if err != nil {
		chat.Close()
		return nil, err
	}
	if withheld {
		chat.thread.notice("untrusted", untrustedNotice)
	}
	return chat, nil
}

// Menu implements deck.Chatter.
func (c *chatter) Menu(ctx context.Context, order deck.ChatLaunch) (deck.ChatMenu, error) {
	chat := newChat(c.Host, nil, uuid.NewString(), order)
	// A look at a picker runs none of the user's hooks and servers.
	args := []string{"--session-id=" + chat.session, "--no-session-persistence", "--strict-mcp-config", `--settings={"disableAllHooks":true}`}
	if _, err := c.start(ctx, chat, order, args, object{}); err != nil {
		return deck.ChatMenu{}, err
	}
	defer chat.Close()
	return chat.Menu(ctx)
}

// start runs a chat's process until it has answered the greeting. It reports whether the folder's own settings were withheld.
func (c *chatter) start(ctx context.Context, chat *chat, order deck.ChatLaunch, args []string, greeting object) (withheld bool, err error) {
	if err := launch.CheckHome(order.Launch, c.home, "CLAUDE_CONFIG_DIR", ".claude"); err != nil {
		return false, err
	}
	reads := order.Duty.Access == deck.ReadAccess
	if withheld = !reads && c.untrusted(order); withheld || reads {
		args = append(args, "--setting-sources=user")
	}
	// Else older versions end a turn before its transcript is written, and a fork would lack the last reply.
	order.Env = append(slices.Clip(order.Env), "CLAUDE_CODE_EAGER_FLUSH=1", c.mark(chat.session))
	// Locked ahead of the start, so that no hook of the process finds it unknown.
	c.mu.Lock()
	started, err := child.Start(order.Launch, Name, slices.Concat(streaming, args)...)
	if err == nil {
		c.children[chat.session] = started
	}
	c.mu.Unlock()
	if err != nil {
		return false, err
	}
	go c.forget(chat.session, started)
	chat.serve(started)
	if err = chat.call(ctx, "initialize", greeting, &chat.offer); err != nil {
		chat.Close()
	}
	return withheld, err
}

func (c *chatter) mark(session string) string {
	return "DECKD_CLAUDE_CHAT=" + deck.Digest(c.Paths.State, session)
}

// leftOver reports whether a session file is that of a chat's process, which takes a moment to end after its deckd was killed.
// One that has ended since the file was read can no longer tell, and is not found running either.
func (c *chatter) leftOver(session string, pid int, first deck.Kind) bool {
	return slices.Contains(process.Environ(pid), c.mark(session)) || first == deck.KindStart && len(process.Command(pid)) == 0
}

// forget leaves time for what a process has said to come in by slower routes.
func (c *chatter) forget(session string, started *child.Child) {
	<-started.Exited()
	time.AfterFunc(time.Minute, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.children[session] == started {
			delete(c.children, session)
		}
	})
}

// sift returns what an installed hook or a session file says, unless it speaks of a process whose pipe says the same.
// Another process on a chat's conversation takes that over. pid is 0 where it is unknown.
func (c *chatter) sift(session string, pid int, events []deck.Event) []deck.Event {
	if c == nil || len(events) == 0 {
		return events
	}
	c.mu.Lock()
	own := c.children[session]
	c.mu.Unlock()
	if own == nil {
		return events
	}
	if pid == own.Seat.PID || pid > 0 && slices.Contains(process.Lineage(pid), own.Seat.PID) {
		return nil
	}
	select {
	case <-own.Exited():
		return events
	default:
	}
	if pid <= 0 || !process.Exists(pid) {
		return nil
	}
	c.Yield(session)
	for i := range events {
		events[i].At = time.Now() // From before the chat's end, they would pass for its own last words.
	}
	return events
}

// bystander takes the reports of the services that watch every Claude Code, and leaves out what a chat reports itself.
type bystander struct{ *chatter }

func (b bystander) ReportAll(ctx context.Context, reports ...deck.Report) error {
	var kept []deck.Report
	for _, report := range reports {
		first := &report.Events[0]
		if first.Source == deck.FromStatus {
			pid := max(first.Seat.PID, report.Events[len(report.Events)-1].Seat.PID)
			if pid > 0 && b.leftOver(report.Session, pid, first.Kind) {
				continue
			}
			report.Events = b.sift(report.Session, pid, report.Events)
		} else if live, _ := b.Sessions.Live(report.Session); live.Origin == deck.InChat && first.Kind == deck.KindFacts {
			first.Facts.Model, first.Facts.Effort, first.Facts.Mode = "", "", "" // A transcript has those of the last turn.
		} else if live.Origin == deck.InChat && live.PID != 0 {
			continue
		}
		if len(report.Events) > 0 {
			kept = append(kept, report)
		}
	}
	return b.Sessions.ReportAll(ctx, kept...)
}
