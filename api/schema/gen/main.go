// Command gen prints the page's TypeScript types.
package main

import (
	"log"
	"os"

	"deckd/api/schema"
)

func main() {
	if _, err := os.Stdout.Write(schema.TypeScript()); err != nil {
		log.Fatal(err)
	}
}
