//go:build !windows

package screen

import "os"

func enableColour(*os.File) bool { return true }
