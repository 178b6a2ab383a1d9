// Package reach tests deckd over TLS, through a proxy and by mDNS, in a network namespace of its own.
package reach
