package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"deckd/actors/deck"
)

// record is what one pass over a story's calls has found.
type record struct {
	story  *deck.Story
	roots  []string // the folders that hold the work, the nearest first
	parser *syntax.Parser
	now    moment
	clock  time.Time
	dir    string // of the shell

	ledger
	tests, builds   trial
	failure         string // the output of the last run that failed
	stashed, staged bool
	scripts         map[string]bool // the commands whose output has shown them to run tests
	unedited        *run            // the last run under git stash

	// edit is the last one that could change what tests say, and anyEdit the last of all.
	firstEdit, edit, anyEdit moment
	editedAt                 time.Time
	// opaque is the last call that may have changed files unseen.
	opaque, delegated, pulled, committed, lastCall moment

	calls, edits, delegations, commands int
	planned                             bool
	failures                            tally
	repeats                             tally
	alike                               map[[2]string]int // calls and their outputs since the last edit
}

// tally counts something, with the turns in which it happened.
type tally struct {
	count int
	turns []int
}

func (t *tally) add(turn int) { t.count, t.turns = t.count+1, withTurn(t.turns, turn) }

func recordOf(story *deck.Story) *record {
	r := &record{story: story, dir: ".", ledger: ledger{byName: map[string][]*file{}}}
	for _, root := range []string{story.Dir, story.Project} {
		if root != "" {
			r.roots = append(r.roots, path.Clean(slashed(root)))
		}
	}
	for i := range story.Exchanges {
		r.now.turn = i + 1
		for j := range story.Exchanges[i].Blocks {
			if block := &story.Exchanges[i].Blocks[j]; block.Kind == deck.ToolBlock {
				r.clock = block.At
				r.call(&block.Tool)
			}
		}
	}
	if r.stashed {
		r.discard(nil, false)
	}
	return r
}

func (r *record) tick() moment {
	r.now.order++
	return r.now
}

// place names a file as the ledger does.
func (r *record) place(dir, name string) string {
	name = join(dir, name)
	for _, root := range r.roots {
		if under(name, root) {
			return cmp.Or(strings.TrimPrefix(name[len(root):], "/"), ".")
		}
	}
	return name
}

func (r *record) call(tool *deck.ToolCard) {
	r.calls, r.lastCall = r.calls+1, r.tick()
	r.planned = r.planned || oneOf(tool.Name, "ExitPlanMode EnterPlanMode plan_enter plan_exit")
	command, expected := tool.Command, false
	if command == "" && oneOf(tool.Name, "Bash bash PowerShell") {
		command = tool.Summary
	}
	switch {
	case tool.Result == deck.NotRun:
		return
	case command != "":
		expected = r.shell(command, tool)
	case tool.Result == deck.Failed:
	case tool.Activity == deck.Editing:
		r.editor(tool)
	case tool.Activity == deck.Delegating:
		r.delegations, r.delegated, r.opaque = r.delegations+1, r.now, r.now
	case tool.Activity == deck.Running && strings.Contains(tool.Name, "_"): // Of an MCP server, or a plugin.
		r.opaque = r.now
	case oneOf(tool.Name, "Read read"):
		r.saw(r.place(".", tool.Summary), tool.Output)
	}
	if tool.Result != deck.Failed {
		return
	}
	if !expected {
		r.failures.add(r.now.turn)
	}
	if r.alike == nil {
		r.alike = map[[2]string]int{}
	}
	key := [2]string{tool.Name, cmp.Or(command, tool.Diff, tool.Input, tool.Summary)}
	if r.alike[key]++; r.alike[key] > 2 {
		r.repeats.add(r.now.turn)
	}
}

func (r *record) editor(tool *deck.ToolCard) {
	changes := changesOf(tool.Diff)
	if len(changes) == 0 {
		for name := range strings.SplitSeq(tool.Summary, ", ") {
			changes = append(changes, change{path: cmp.Or(name, unnamed), blind: true})
		}
	}
	for i := range changes {
		r.change(".", &changes[i])
	}
}

// unnamed stands for files whose names the record does not have.
const unnamed = "?"

func (r *record) change(dir string, c *change) {
	name := r.place(dir, c.path)
	kind := kindOf(name)
	if kind == litterFile {
		return
	}
	at, f := r.tick(), r.find(name)
	r.edits, r.anyEdit, r.alike = r.edits+1, at, nil
	if !r.firstEdit.happened() {
		r.firstEdit, r.editedAt = at, r.clock
	}
	if f != nil && f.net == nil && len(r.edited) < maxFiles {
		r.edited = append(r.edited, f)
	}
	tidied := f != nil && f.created && c.deleted && kind != testFile
	remarks := !c.blind && !c.deleted && !c.whole && len(c.added)+len(c.removed) > 0 && every(c.added, isComment) && every(c.removed, isComment)
	if kind != proseFile && !tidied && !remarks {
		r.edit = at
	}
	if f != nil {
		f.apply(c, at, c.whole && r.failedIn(name))
	}
}

// failedIn reports whether the last failure names a file.
func (r *record) failedIn(name string) bool {
	base := path.Base(name)
	return strings.Contains(r.failure, base)
}

// discard takes back the edits to the files under some paths, or to all.
func (r *record) discard(paths []string, committedToo bool) {
	for _, f := range r.edited {
		named := paths == nil || slices.ContainsFunc(paths, func(name string) bool { return under(f.path, name) || sameFile(f.path, name) })
		if named && f.changed() && (committedToo || !f.committed && !f.created) {
			if f.restore(); f.kind != proseFile {
				r.edit = r.tick()
			}
			f.turns = withTurn(f.turns, r.now.turn)
		}
	}
}

// failedAtFirst reports whether tests failed before any edit.
func (r *record) failedAtFirst() bool {
	first := r.tests.first
	return first != nil && first.outcome == failed && r.firstEdit.after(first.moment)
}

// changed returns the files of some kinds that have edits left.
func (r *record) changed(kinds ...fileKind) (files []*file) {
	for _, f := range r.edited {
		if f.changed() && slices.Contains(kinds, f.kind) {
			files = append(files, f)
		}
	}
	return files
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line == "#" || startsAny(line, "//", "# ", "/*", "* ", "*/", "-- ") && !startsAny(line, "//go:", "// +build")
}
