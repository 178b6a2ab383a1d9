// Command deckctl shows and answers coding agents from the terminal, through deckd.
package main

import (
	"context"
	"os"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/root"
)

func main() {
	os.Exit(root.Run(context.Background(), cli.System(), os.Args[1:]))
}
