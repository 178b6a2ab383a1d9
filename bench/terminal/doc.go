// Package terminal tests deckd's own terminals with the real tmux, on shells and a stand-in for an agent.
package terminal
