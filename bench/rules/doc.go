// Package rules tests rules through deckctl, the hook and the real agents.
package rules
