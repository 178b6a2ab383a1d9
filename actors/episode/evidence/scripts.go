package evidence

import (
	"path"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// scriptRun takes a project's script for a run of tests once its output reads like one. What the agent wrote itself could print anything.
func (r *record) scriptRun(tool *deck.ToolCard, steps []step, last int) map[int]*run {
	for last > 0 && (oneOf(steps[last].program(), probes) || oneOf(steps[last].program(), quiet) || steps[last].program() == "git") {
		last--
	}
	one := &steps[last]
	if len(one.words) == 0 || !isProjectScript(one.words) || slices.ContainsFunc(one.words, isInquiry) {
		return nil
	}
	for _, word := range one.words[:min(len(one.words), 2)] {
		name := r.place(one.dir, word)
		if kindOf(name) == litterFile || slices.ContainsFunc(r.byName[path.Base(name)], func(f *file) bool { return f.created }) {
			return nil
		}
	}
	current := &run{scope: scope{indirect: true, targets: []string{r.place(".", one.dir)}}, command: one.shown()}
	if at := slices.IndexFunc(one.words, func(word string) bool { return word == "--" || strings.Contains(word, "/") || path.Ext(word) != "" }); at >= 0 {
		current.filters = operands(one.words[at+1:])
		current.picked = len(current.filters) > 0
	}
	runs := map[int]*run{last: current}
	if end := r.endingOf(tool, steps, runs); !r.scripts[current.command] && !end.said.ofTests() {
		return nil
	}
	if r.scripts == nil {
		r.scripts = map[string]bool{}
	}
	r.scripts[current.command] = true
	return runs
}
