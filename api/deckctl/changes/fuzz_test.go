package changes

import (
	"strings"
	"testing"

	"deckd/actors/deck"
)

func FuzzACommentFindsItsLine(f *testing.F) {
	f.Add("a:1", "@@ b", " c: d")
	f.Fuzz(func(t *testing.T, path, line, remark string) {
		line = strings.ReplaceAll(line, "\n", "")
		files := []deck.FileChange{{Path: path, Patch: "@@ -6,2 +6,2 @@\n a\n-b\n+" + line + "\n"}}
		comment, err := parseComment(path+":7:"+remark, files)
		if strings.TrimSpace(remark) != "" && (err != nil || comment.Path != path || comment.Line != 7 || comment.Quote != line || comment.Text != remark) {
			t.Errorf("got %+v, %v", comment, err)
		}
	})
}
