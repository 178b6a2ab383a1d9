// Package tasks holds the commands that hand off work: `task`, `scheduler` and `events`.
package tasks
