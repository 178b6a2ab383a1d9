// Package typing tests what deckd types and reads, with the real agents in real tmux.
package typing
