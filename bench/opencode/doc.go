// Package opencode tests, with the real program, what only opencode does. bench/conformance has the rest.
package opencode
