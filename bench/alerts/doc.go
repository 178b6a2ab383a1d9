// Package alerts tests what deckd sends to push services, ntfy and webhooks, against receivers on loopback.
package alerts
