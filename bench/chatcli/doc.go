// Package chatcli tests `deckctl chat` in tmux and in a pipe, with the real Claude Code.
package chatcli
