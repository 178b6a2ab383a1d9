// Package hosts tests the user's own terminals, focus and reopen, and what serves agents that work unattended.
package hosts
