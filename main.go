// Command deckd is mission control for coding agents.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"deckd/supervisors"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := supervisors.Main(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
