package git

import (
	"bufio"
	"slices"
	"strconv"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/episode/evidence"
)

func FuzzAnyFileReadsBackFromADiff(f *testing.F) {
	f.Add("a b.go", "x\ndiff --git a/c b/c\n@@ -1 +1 @@")
	f.Add(":\t\n\xff", "")
	f.Add("a", "8 bytes.")
	f.Fuzz(func(t *testing.T, path, content string) {
		if path == "" || strings.ContainsRune(path, 0) || len(content) > maxPatchBytes/4 {
			t.Skip()
		}
		hunk := "@@ -0,0 +1 @@\n+" + strings.ReplaceAll(content, "\n", "\n+") + "\n"
		output := ":000000 100644 0 1 A\x00" + path + "\x00:100644 100644 1 1 R100\x00old\x00new\x001\t0\t" + path + "\x000\t0\t\x00old\x00new\x00\x00" +
			"diff --git a b\n--- /dev/null\n+++ b\n" + hunk + "diff --git old new\nrename from old\n"
		var changes deck.Changes
		readDiff(bufio.NewReaderSize(strings.NewReader(output), 16), &changes)
		if files := changes.Files; len(files) != 2 || files[0].Path != path || files[0].Patch != hunk || files[0].Added != 1 || files[1].OldPath != "old" || files[1].Patch != "" {
			t.Errorf("the files are %+v", files)
		}
		// git may be killed at any byte.
		readDiff(bufio.NewReader(strings.NewReader(output[:len(content)%len(output)])), &changes)
	})
}

func FuzzAnyFileReadsBackFromALog(f *testing.F) {
	f.Add("a \"b\"\té.go", "++ c\n\x00x\ndiff --git a b")
	f.Fuzz(func(t *testing.T, path, content string) {
		var files []evidence.CommittedFile
		reader := patchReader{each: func(c *evidence.Commit) { files = append(files, c.Files...) }}
		added := strings.Split(content, "\n")
		for _, line := range []string{"\x00abc 1 Subject", "diff --git a b", "--- /dev/null", "+++ " + strconv.Quote(path), "@@ -0,0 +1 @@"} {
			reader.line(line)
		}
		for _, line := range added {
			reader.line("+" + line)
		}
		if reader.flush(); len(files) != 1 || files[0].Path != path || !slices.Equal(files[0].Added, added) {
			t.Errorf("the files are %+v", files)
		}
	})
}
