package changes

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"deckd/actors/deck"
)

// Patch words changes as `git apply` takes them. An error names what the patch lacks.
func Patch(changes deck.Changes) (string, error) {
	var patch strings.Builder
	var gaps []string
	for _, file := range changes.Files {
		for _, part := range byType(file) {
			writeFile(&patch, part)
		}
		switch {
		case file.Binary:
			gaps = append(gaps, name(file)+" is binary or over 2 MiB")
		case file.Clipped:
			gaps = append(gaps, name(file)+" is clipped")
		case file.Garbled:
			gaps = append(gaps, name(file)+" is not UTF-8")
		}
	}
	const named = 3
	more := changes.Omitted + max(0, len(gaps)-named)
	if gaps = gaps[:min(len(gaps), named)]; more > 0 {
		gaps = append(gaps, "it lacks all or part of "+deck.Count(more, "more file"))
	}
	if len(gaps) > 0 {
		return patch.String(), errors.New("the patch is not whole: " + strings.Join(gaps, "; "))
	}
	return patch.String(), nil
}

// byType splits a file that has become a link, or the reverse, into a removal and an addition, as git does.
func byType(file deck.FileChange) []deck.FileChange {
	if file.Status != deck.FileModified || len(file.Mode) < 2 || strings.HasPrefix(file.OldMode, file.Mode[:2]) {
		return []deck.FileChange{file}
	}
	gone, made := file, file
	gone.Status, made.Status, made.Patch = deck.FileDeleted, deck.FileAdded, ""
	if at := strings.Index("\n"+file.Patch, "\n@@ -0,0 "); at >= 0 {
		gone.Patch, made.Patch = file.Patch[:at], file.Patch[at:]
	}
	return []deck.FileChange{gone, made}
}

func writeFile(patch io.Writer, file deck.FileChange) {
	from, to := quote("a/"+cmp.Or(file.OldPath, file.Path)), quote("b/"+file.Path)
	fmt.Fprintf(patch, "diff --git %s %s\n", from, to)
	switch {
	case file.Status == deck.FileAdded:
		from = "/dev/null"
		fmt.Fprintf(patch, "new file mode %s\n", file.Mode)
	case file.Status == deck.FileDeleted:
		to = "/dev/null"
		fmt.Fprintf(patch, "deleted file mode %s\n", file.OldMode)
	case file.Mode != file.OldMode:
		fmt.Fprintf(patch, "old mode %s\nnew mode %s\n", file.OldMode, file.Mode)
	}
	if file.Status == deck.FileRenamed {
		fmt.Fprintf(patch, "rename from %s\nrename to %s\n", quote(file.OldPath), quote(file.Path))
	}
	switch {
	case file.Binary, file.Clipped, file.Garbled:
		// A pipeline loses the exit code. git refuses the whole patch for this line, and so applies no part of the work as if it were all.
		fmt.Fprintf(patch, "Binary files %s and %s differ\n", from, to)
	case file.Patch != "":
		fmt.Fprintf(patch, "--- %s\n+++ %s\n%s", from, to, file.Patch)
	}
}

// quote writes a path as git does, which knows no escapes but C's.
func quote(path string) string {
	var quoted strings.Builder
	for _, b := range []byte(path) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(path) && !strings.Contains(path, " ") {
		return path
	}
	return `"` + quoted.String() + `"`
}
