package claude

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

// maxDiffInput bounds the time that a diff can take.
const maxDiffInput = 1 << 20

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// describeEdit shows what an editing tool would do: against the file where deckd may read it, else from the call alone.
func (p *payload) describeEdit(r *deck.Request, local bool) {
	var current []byte
	var err error
	if local {
		current, err = watch.ReadFile(p.absolute(p.path()), maxDiffInput)
	}
	r.Diff, r.Clipped = p.diff(current)
	switch {
	case p.Tool != "Write":
	case !local:
		r.Description = "The file is on another machine; if it exists, this replaces it."
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		r.Clipped, r.Dangers = true, append(r.Dangers, "replaces a file that deckd cannot show")
	}
}

// diff is empty for a call that it cannot show as one.
func (p *payload) diff(current []byte) (diff string, clipped bool) {
	before, after := string(current), p.Input.text("content")
	switch p.Tool {
	case "Write":
	case "Edit":
		before, after = replace(before, replacement{p.Input.text("old_string"), p.Input.text("new_string"), string(p.Input["replace_all"]) == "true"})
	case "MultiEdit":
		var edits []replacement
		if json.Unmarshal(p.Input["edits"], &edits) != nil || len(edits) > maxBatch {
			return "", false
		}
		before, after = replace(before, edits...)
	default:
		return "", false
	}
	clipped = len(before) > maxDiffInput || len(after) > maxDiffInput
	label := deck.Line(p.summary(p.Cwd), deck.PathLimit)
	return udiff.Unified(label, label, deck.Clip(before, maxDiffInput), deck.Clip(after, maxDiffInput)), clipped
}

// replace applies edits to a file's text. If one does not fit, it returns just the edits' own two sides.
func replace(file string, edits ...replacement) (before, after string) {
	after = file
	for _, edit := range edits {
		count := min(strings.Count(after, edit.Old), 1)
		if edit.All {
			count = strings.Count(after, edit.Old)
		}
		if edit.Old == "" || count == 0 || len(after)+count*len(edit.New) > 2*maxDiffInput {
			return sides(edits)
		}
		after = strings.Replace(after, edit.Old, edit.New, count)
	}
	return file, after
}

func sides(edits []replacement) (before, after string) {
	var removed, added strings.Builder
	for _, edit := range edits {
		removed.WriteString(wholeLines(edit.Old))
		added.WriteString(wholeLines(edit.New))
	}
	return removed.String(), added.String()
}

func wholeLines(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}
