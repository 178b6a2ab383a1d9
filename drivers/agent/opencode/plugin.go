package opencode

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"strings"

	"deckd/config/paths"
	"deckd/drivers/agent/ownfile"
)

var (
	//go:embed plugin/src/link.ts
	linkSource string
	//go:embed plugin/src/sessions.ts
	sessionsSource string
	//go:embed plugin/src/gate.ts
	gateSource string
	//go:embed plugin/src/deckd.ts
	mainSource string
	//go:embed plugin/src/chat.ts
	chatSource string
)

const heading = "// deckd's plugin for opencode. " + ownfile.Mark + "; `deckctl setup --undo` removes it.\n"

// plugin joins the modules into one file. opencode takes each export for a plugin, so only the last module keeps its own.
func plugin(home paths.Paths) []byte {
	var file bytes.Buffer
	file.WriteString(heading)
	places := strings.NewReplacer(`"{{socket}}"`, literal(Socket(home)), `"{{spool}}"`, literal(home.Spool()), `"{{api}}"`, literal(home.Socket()))
	for _, source := range []string{linkSource, sessionsSource, gateSource, mainSource} {
		file.WriteString("\n")
		for line := range strings.Lines(source) {
			if source != mainSource {
				line = strings.TrimPrefix(line, "export ")
			}
			if !strings.HasPrefix(line, "import ") || !strings.Contains(line, `"./`) {
				file.WriteString(places.Replace(line))
			}
		}
	}
	return file.Bytes()
}

func literal(text string) string {
	quoted, _ := json.Marshal(text) // A string cannot fail.
	return string(quoted)
}
