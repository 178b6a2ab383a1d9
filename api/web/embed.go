// Package web holds the built page.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Files returns the page. It is empty unless `make` built the page before deckd.
func Files() (fs.FS, error) { return fs.Sub(dist, "dist/app") }
