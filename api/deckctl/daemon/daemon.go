// Package daemon holds the commands that concern deckd itself.
package daemon
