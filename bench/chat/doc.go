// Package chat tests chats with the real agents, which setup has connected to deckd or not.
package chat
