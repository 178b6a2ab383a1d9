// Package usage holds what deckd counts against known totals, the real agents' bills and ccusage.
package usage
