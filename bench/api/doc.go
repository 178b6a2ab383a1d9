// Package api tests the running daemon as a program that calls its API sees it.
package api
