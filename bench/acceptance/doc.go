// Package acceptance tests deckd's built programs from outside: with the real Claude Code on a
// scripted model, with the page in Chromium, and under faults. bench/lab/install-agents installs the agents.
package acceptance
