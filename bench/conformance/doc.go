// Package conformance is the one suite that every agent's driver passes. It runs the real agent in tmux on
// a scripted model, connects it with `deckctl setup`, and looks only through deckctl and the API.
//
// An agent joins with one file that registers an adapter. To run one agent: go test -run /codex
package conformance
