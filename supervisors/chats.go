package supervisors

import (
	"context"
	"os"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/session"
)

// newChats knows no agent; each one's driver adds its own chatter.
func (d *daemon) newChats(sessions *session.Sessions) {
	d.chats = chat.New(chat.Options{
		Chatters: map[string]deck.Chatter{}, Guests: map[string]chat.Guest{}, Sessions: sessions, Store: d.store, Problems: d.problems, Log: d.log,
		FindPast: d.terminals.FindPast, Env: os.Environ(), IdleAfter: d.settings.ChatIdle,
		Choices: func(ctx context.Context) (deck.ChatOptions, error) {
			options, err := d.terminals.LaunchOptions(ctx)
			return deck.ChatOptions{Agents: options.Agents, Folders: options.Folders}, err
		},
	})
	sessions.Chats, d.terminals.Vacate = chat.Control{Chats: d.chats}, d.chats.Release
	sessions.Listen(d.chats.Stir)
}
