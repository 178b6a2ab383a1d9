//go:build darwin && !cgo

// Command decktray needs cgo on macOS.
package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "decktray: this build has no menu bar; run `make build` on a Mac with Xcode's command line tools")
	os.Exit(1)
}
