// Package admit tests pairing, admitting and revoking through the real programs.
package admit
