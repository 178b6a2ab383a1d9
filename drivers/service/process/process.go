// Package process starts and stops a deckd without a service manager.
package process
