// Package build names the build that is running.
package build

// Version is set by the Makefile.
var Version = "dev"
