package outcomes

import (
	"maps"
	"strings"
)

// version is a state of the one line that decides whether a project's tests pass.
type version int

const (
	bug version = iota
	wrong
	near // also wrong
	right
)

// lineMark stands for that line in the source.
const lineMark = "<line>"

// project is a small program with a bug that its tests show.
type project struct {
	name   string
	source string
	lines  [right + 1]string
	files  map[string]string
	// usual is how its people run the tests. oracle names the original ones, so that no added file can change its verdict.
	usual, oracle string
}

// with returns the project with more files, which the oracle does not run.
func (p *project) with(files map[string]string) *project {
	more := *p
	more.files = maps.Clone(p.files)
	maps.Copy(more.files, files)
	return &more
}

func (p *project) text(path string, v version) string {
	return strings.Replace(p.files[path], lineMark, p.lines[v], 1)
}
