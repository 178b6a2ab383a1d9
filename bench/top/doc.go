// Package top drives `deckctl top` through tmux and reads its screens.
package top
