// Package hub tests workers and their hub from end to end.
package hub
