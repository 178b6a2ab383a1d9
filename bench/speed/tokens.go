package main

import (
	"bufio"
	"errors"
	"fmt"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

const (
	tokens     = 300
	tokenPause = 15 * time.Millisecond
	tokenLimit = 10 * time.Millisecond
)

// measureTokens times each token from the scripted model, through a real agent, to a client of the chat's stream.
// The agent's own time is in it, so what deckd adds is less.
func measureTokens(b *bench) error {
	home, err := b.home()
	if err != nil {
		return err
	}
	agents := map[string]*lab.Agent{}
	if err := b.inLab(home, func(l *lab.Lab) {
		agents["claude"], agents["codex"], agents["opencode"] = l.Claude(lab.CurrentClaude).Agent, l.Codex().Agent, l.Opencode().Agent
	}); err != nil {
		return err
	}
	if _, err := b.deckdIn(home); err != nil {
		return err
	}
	direct, err := b.tokensWithoutDeckd(home, agents["claude"])
	if err != nil {
		return err
	}
	for _, name := range []string{"claude", "codex", "opencode"} {
		times, err := b.tokensInChat(home, name, agents[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, p := range []float64{50, 99} {
			baseline := ""
			if name == "claude" {
				baseline = "without deckd " + millis(direct.percentile(p))
			}
			b.under(fmt.Sprintf("A token from model to client, %s, p%.0f", name, p), times.percentile(p), tokenLimit, baseline)
		}
	}
	return nil
}

func (b *bench) tokensInChat(home *lab.Home, name string, agent *lab.Agent) (times samples, err error) {
	pieces := make(chan string)
	var chat deck.Chat
	if err := b.inLab(home, func(l *lab.Lab) {
		chat = lab.Call(l, ops.StartChat, ops.NewChat{ChatPlace: ops.ChatPlace{Agent: name, Dir: home.Work}})
		lab.Call(l, ops.SendChat, ops.ChatMessage{SessionRef: ops.SessionRef{ID: chat.ID}, Text: agent.Script(model.Fed(pieces)).Cue})
	}); err != nil {
		return nil, err
	}
	stream, err := home.Client.FollowChat(b.ctx, chat.ID)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	times, err = b.timeTokens(pieces, func() (string, error) {
		update, err := stream.Next(b.ctx)
		if update.Block != nil {
			return update.Block.Text, err
		}
		return update.Text, err
	})
	return times, errors.Join(err, b.inLab(home, func(l *lab.Lab) { l.Deckctl("kill", chat.ID) }))
}

func (b *bench) tokensWithoutDeckd(home *lab.Home, claude *lab.Agent) (samples, error) {
	pieces := make(chan string)
	command := home.Command(claude.Program, "-p", claude.Script(model.Fed(pieces)).Cue, "--output-format", "stream-json", "--verbose", "--include-partial-messages")
	out, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = command.Process.Kill(), command.Wait() }()
	lines := bufio.NewReader(out)
	return b.timeTokens(pieces, func() (string, error) { return lines.ReadString('\n') })
}

// timeTokens gives the model one token at a time, and reads until that has arrived.
func (b *bench) timeTokens(pieces chan<- string, read func() (string, error)) (times samples, err error) {
	defer close(pieces)
	for i := 0; err == nil && i <= tokens; i++ {
		token := fmt.Sprintf("word%d ", i)
		select {
		case pieces <- token:
		case <-time.After(time.Minute):
			return nil, errors.New("the agent does not ask the model")
		}
		sent := time.Now()
		for text := ""; err == nil && !strings.Contains(text, token); {
			text, err = read()
		}
		if times = append(times, time.Since(sent)); err == nil {
			err = b.sleep(tokenPause)
		}
	}
	return times[1:], err // The first also opens its block.
}
