// Package budget holds the real agents, and deckctl, to what budgets promise.
package budget
