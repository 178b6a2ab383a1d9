// Package launch tests the real agents as deckd starts them, `deckctl run` and the watchdog.
package launch
