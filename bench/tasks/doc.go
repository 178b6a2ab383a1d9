// Package tasks tests queued work from end to end, with real agents and real git.
package tasks
