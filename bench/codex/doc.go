// Package codex tests what only Codex does, with the real CLI on the scripted model. bench/conformance has the rest.
package codex
