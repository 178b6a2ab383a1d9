// Command write fills a folder with Claude Code transcripts, and prints their true totals as JSON.
//
//	go run ./bench/corpus/write -mb 500 -seed 1 DIR
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"

	"deckd/bench/corpus"
)

func main() {
	log.SetFlags(0)
	megabytes, seed := flag.Int64("mb", 500, "the size, in millions of bytes"), flag.Uint64("seed", 1, "the seed")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: write [-mb N] [-seed N] DIR, where DIR stands for CLAUDE_CONFIG_DIR")
	}
	truth, err := corpus.Write(flag.Arg(0), *megabytes*1e6, *seed)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(truth)
	}
	if err != nil {
		log.Fatal(err)
	}
}
