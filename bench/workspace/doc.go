// Package workspace tests what surrounds a chat, end to end: the list, tags, projects, macros, dev servers and restarts.
package workspace
