package chat

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// Order is a command with where it comes from.
type Order struct {
	deck.Command
	Env []string
	// Local means that it came over the Unix socket. Any other can name only the folders among the choices.
	Local bool
	// Duty is what deckd starts a chat for.
	Duty deck.Duty
}

// Change names the settings to change.
type Change struct {
	Model, Effort, Mode *string
	Folders             *[]string
	Yolo                *bool
}

func (c *Chats) agents() string {
	return strings.Join(append(slices.Sorted(maps.Keys(c.Chatters)), slices.Sorted(maps.Keys(c.Guests))...), ", ")
}

// Offer lists what a chat with a duty can be.
func (c *Chats) Offer(ctx context.Context) (deck.ChatOptions, error) {
	options, err := c.Choices(ctx)
	options.Agents = slices.DeleteFunc(options.Agents, func(agent string) bool { return c.Chatters[agent] == nil })
	return options, err
}

// Allow checks folders that a caller has named.
func (c *Chats) Allow(ctx context.Context, order Order, folders ...string) error {
	var options deck.ChatOptions
	var err error
	if !order.Local && len(folders) > 0 {
		options, err = c.Choices(ctx)
	}
	for _, folder := range folders {
		switch {
		case err != nil:
		case !order.Local && !slices.Contains(options.Folders, folder):
			err = deck.Errorf(deck.Forbidden, "from here a chat can use only the projects that deckd knows; for %s, use `deckctl chat` on that machine", deck.Line(folder, deck.PathLimit))
		case !filepath.IsAbs(folder):
			err = deck.Errorf(deck.Invalid, "the folder must be an absolute path")
		default:
			err = checkFolder(folder)
		}
	}
	return err
}

// changed returns the record with a change, which it checks as far as it can without the agent.
func (c *Chats) changed(ctx context.Context, order Order, record Record, change Change) (Record, error) {
	settings := &record.Settings
	if change.Model != nil && *change.Model != settings.Model {
		settings.Effort = "" // Another model may lack it.
	}
	for known, told := range map[*string]*string{&settings.Model: change.Model, &settings.Effort: change.Effort, &settings.Mode: change.Mode} {
		if told == nil {
			continue
		}
		if *known = *told; *told != deck.Line(*told, deck.NameLimit) || strings.HasPrefix(*told, "-") || strings.ContainsRune(*told, 0) {
			return record, deck.Errorf(deck.Invalid, "%q cannot be the name of a model, effort or mode", deck.Line(*told, deck.NameLimit))
		}
	}
	if change.Yolo != nil {
		if settings.Yolo, record.YoloBy = *change.Yolo, ""; settings.Yolo {
			record.YoloBy = order.By.Name
		}
	}
	if change.Folders == nil {
		return record, nil
	}
	folders := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(*change.Folders))), func(folder string) bool { return folder == record.Dir })
	if len(folders) > deck.MaxFolders {
		return record, deck.Errorf(deck.TooLarge, "a chat takes at most %d more folders", deck.MaxFolders)
	}
	added := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return slices.Contains(settings.Folders, folder) })
	settings.Folders = folders
	return record, c.Allow(ctx, order, added...)
}

// Start opens a new conversation.
func (c *Chats) Start(ctx context.Context, order Order, agent, dir string, change Change) (deck.Chat, error) {
	return c.once(ctx, order, func() (string, error) {
		if _, err := c.chatter(agent); err != nil {
			return "", err
		}
		record, err := c.changed(ctx, order, Record{Agent: agent, Dir: filepath.Clean(dir), Served: order.Duty.Role != ""}, change)
		if err = cmp.Or(err, c.Allow(ctx, order, record.Dir)); err != nil {
			return "", err
		}
		return c.open(ctx, order, record)
	})
}

func (c *Chats) open(ctx context.Context, order Order, record Record) (session string, err error) {
	record.Uploads = cmp.Or(record.Uploads, deck.NewID(time.Now()))
	v := newConversation(record)
	v.env, v.firstDuty = order.Env, order.Duty
	v.turn <- struct{}{}
	p, err := c.start(ctx, v)
	if v.id != "" {
		defer c.drop(v)
	}
	if err == nil {
		err = c.check(ctx, p, Record{}, record)
	}
	if c.unlock(v); err != nil && v.id != "" {
		_ = c.End(ctx, v.id, "it did not start", "") // The first error says more.
	}
	return v.id, err
}

// unlock also lets the process count as resting again.
func (c *Chats) unlock(v *conversation) {
	v.unlock()
	if _, p := v.state(); p != nil {
		deck.Signal(p.stirred)
	}
}

// using runs a command on a conversation, one at a time.
func (c *Chats) using(ctx context.Context, name string, env []string, use func(*conversation) error) error {
	v, err := c.hold(ctx, name)
	if err != nil {
		return err
	}
	defer c.drop(v)
	if err := v.lock(ctx); err != nil {
		return err
	}
	defer c.unlock(v)
	if len(env) > 0 {
		v.mu.Lock()
		v.env = env
		v.mu.Unlock()
	}
	return use(v)
}

// Say sends a message to any conversation: to one that is live where it runs, and to a past one by making it a chat.
func (c *Chats) Say(ctx context.Context, order Order, name string, message deck.Message) (deck.Message, error) {
	if err := message.Check(); err != nil {
		return message, err
	}
	err := c.using(ctx, name, order.Env, func(v *conversation) error {
		name = v.id
		if live, isLive := c.Sessions.Live(v.id); isLive && live.Origin != deck.InChat {
			message.Text, message.Images = strings.TrimSpace(strings.Join(append([]string{message.Text}, message.Images...), "\n")), nil
			return nil
		}
		_, err := c.ready(ctx, v) // Now, so that the sender hears why it cannot start.
		return err
	})
	if err != nil {
		return message, err
	}
	return c.Sessions.Send(ctx, order.Command, name, message)
}

// Set changes a chat's settings. A past conversation becomes a chat.
func (c *Chats) Set(ctx context.Context, order Order, name string, change Change) (deck.Chat, error) {
	err := c.using(ctx, name, order.Env, func(v *conversation) error {
		name = v.id
		before, _ := v.state()
		record, err := c.changed(ctx, order, before, change)
		if err != nil {
			return err
		}
		p, err := c.ready(ctx, v)
		if err == nil {
			err = c.check(ctx, p, before, record)
		}
		if err == nil && p.duty.Access == deck.ReadAccess && record.Settings.Mode != "" {
			err = deck.Errorf(deck.Conflict, "session %s may only read, so it takes no mode", v.id)
		}
		if err == nil {
			err = p.Apply(ctx, record.Settings)
		}
		if err != nil {
			return err
		}
		return c.keep(ctx, v, record)
	})
	if err != nil {
		return deck.Chat{}, err
	}
	return c.Get(ctx, name)
}

// keep makes a record the conversation's, even if it cannot be stored: the agent has it already. The caller holds the turn.
func (c *Chats) keep(ctx context.Context, v *conversation, record Record) error {
	v.mu.Lock()
	v.record = record
	v.mu.Unlock()
	defer v.thread.stir()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	return errors.Join(c.Store.SaveChat(ctx, record), c.reportRunning(ctx, v))
}

// fit reports whether a resting process can take the next turn.
func (c *Chats) fit(ctx context.Context, p *process, record Record) bool {
	return slices.Equal(p.folders, record.Settings.Folders) && p.duty == c.duty(record.Session, p.duty) && c.answers(context.WithoutCancel(ctx), p)
}

// End ends a chat's process and takes it off the board. Its next message brings it back.
func (c *Chats) End(ctx context.Context, name, why, by string) error {
	v, err := c.hold(ctx, name)
	if err != nil {
		return err
	}
	defer c.drop(v)
	end := func(v *conversation) (err error) {
		record, p := v.state()
		if live, _ := c.Sessions.Live(v.id); live.Origin == deck.InChat {
			err = c.report(ctx, record, deck.Event{Kind: deck.KindEnd, Text: why, By: by})
		}
		if p != nil {
			p.end(why)
			<-p.gone
		}
		return err
	}
	// First without the turn, whose holder may wait on an agent that hangs. Then with it, as that holder may have started another.
	return errors.Join(end(v), c.using(ctx, v.id, nil, end))
}

// Release ends a resting chat's process, so that a terminal can take the conversation over.
func (c *Chats) Release(ctx context.Context, id string) error {
	switch live, _ := c.Sessions.Live(id); {
	case live.Origin != deck.InChat:
		return nil
	case live.State == deck.Working || live.State == deck.Waiting || live.Queued > 0:
		return deck.Errorf(deck.Conflict, "session %s is at work in a chat; let it finish, or stop it", id)
	}
	return c.End(ctx, id, "it went on in a terminal", "")
}

// Yield ends a chat's process at once, because its agent has been opened on the same conversation elsewhere.
func (c *Chats) Yield(id string) {
	v := c.holdKnown(id, nil)
	if v == nil {
		return
	}
	defer c.drop(v)
	if _, p := v.state(); p != nil {
		p.end("the conversation was opened in a terminal")
		<-p.gone
	}
}
