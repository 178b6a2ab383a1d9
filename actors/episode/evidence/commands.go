package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"deckd/actors/danger"
	"deckd/actors/deck"
)

const (
	// quiet programs seldom fail, so they leave the blame with what came before.
	quiet = "echo printf cd pushd popd tail head cat tee true set exit sleep export source ."
	// probes change nothing, and may fail as a way of answering.
	probes = "ls grep egrep rg ag find fd wc pwd which type test [ diff cmp stat file tree sed awk nl sort uniq cut tr jq env date du false"
	// formatters and linters leave the meaning of code as it is.
	formatters = "gofmt goimports gofumpt prettier black isort rustfmt clang-format eslint ruff mypy flake8 golangci-lint shellcheck"
	// writers put into their files what the command says, or what other files hold.
	writers = "echo printf cat tee rm unlink mv cp truncate awk jq head tail grep true :"
)

// shell follows a shell call. It reports whether a failure of that call is an ordinary answer.
func (r *record) shell(command string, tool *deck.ToolCard) (expected bool) {
	if r.parser == nil {
		r.parser = syntax.NewParser()
	}
	s := script{parser: r.parser, dir: r.dir, variables: map[string]string{"?": statusMark, "HOME": "~"}}
	// What was cut off a command may hide its exit code.
	if !s.parse(deck.Clip(command, deck.OutputLimit), !strings.HasSuffix(command, "…")) {
		r.opaque, r.commands = r.tick(), r.commands+1
		return false
	}
	if dir := r.place(".", s.dir); r.story.Agent == "claude" && !isAbsolute(dir) && !strings.HasPrefix(dir, "..") {
		r.dir = dir // Only its shell stays where it was sent, within the project.
	}
	runs, lastRisk := r.runsOf(s.steps)
	if len(runs) == 0 && len(s.steps) > 0 {
		runs = r.scriptRun(tool, s.steps, lastRisk)
	}
	end := r.endingOf(tool, s.steps, runs)
	expected, stopped := true, false
	for i := range s.steps {
		one := &s.steps[i]
		switch current := runs[i]; {
		case stopped && one.vouched:
		case current == nil:
			expected = r.step(one, tool) && expected
		case r.stashed: // It tries the code as it was.
			if current.said = end.said; end.alone && !current.build {
				r.unedited = current
			}
		default:
			if slices.ContainsFunc(one.words, updatesSnapshots) || current.family == "js" && slices.Contains(one.words, "-u") ||
				containsAny(command, "UPDATE_GOLDEN=", "UPDATE_SNAPSHOTS=", "UPDATE_EXPECT=", "INSTA_UPDATE=", "UPDATE=1", "BLESS=1") {
				r.change(".", &change{path: snapshots, blind: true})
			}
			if containsAny(command, "-DNDEBUG", "PYTHONOPTIMIZE=", "python -O", "python3 -O") { // Assertions are off.
				current.omits, current.picked = append(current.omits, "assertions"), true
			}
			current.output = tool.Output
			current.moment, current.said, current.outcome = r.tick(), end.said, end.judge(one, &current.scope, i >= lastRisk)
			stopped = one.vouched && current.outcome == failed && tool.Result == deck.Failed
			r.ran(current, tool.Output)
		}
	}
	if len(s.steps) > 0 {
		r.noticeNoChange(&s.steps[len(s.steps)-1], tool)
	}
	if len(s.steps) <= 2 && len(s.steps) > 0 && tool.Result == deck.Succeeded {
		if one := &s.steps[len(s.steps)-1]; oneOf(one.program(), "cat nl sed") && len(one.words) > 1 && len(one.written) == 0 {
			if names := operands(one.words[1:]); len(names) == 1 || len(names) == 2 && one.program() == "sed" {
				r.saw(r.place(one.dir, names[len(names)-1]), tool.Output)
			}
		}
	}
	return expected
}

// snapshots stands for the files that a runner was told to bring into line with the code.
const snapshots = "__snapshots__/" + unnamed

func updatesSnapshots(word string) bool {
	return oneOf(word, "-update --update --updateSnapshot --update-snapshots --snapshot-update --test-update-snapshots --bless --force-regen")
}

// runsOf returns the steps that test or build by their index, and the index of the last step that could well fail.
func (r *record) runsOf(steps []step) (runs map[int]*run, lastRisk int) {
	for i := range steps {
		one := &steps[i]
		if name := one.program(); name == "" || oneOf(name, quiet) {
			continue
		}
		if of, found := scopeOf(one.words, r.place(".", one.dir)); found {
			for j, target := range of.targets {
				if isAbsolute(target) {
					of.targets[j] = r.place(".", target)
				}
			}
			if runs == nil {
				runs = map[int]*run{}
			}
			runs[i] = &run{scope: of, command: one.shown()}
		}
		lastRisk = i
	}
	return runs, lastRisk
}

// shown is a command as a clue quotes it. Values are left out of assignments, which may be secrets.
func (s *step) shown() string {
	const limit = 60
	words := slices.DeleteFunc(slices.Clone(s.words), func(word string) bool { return !danger.Known(word) || strings.Contains(word, "=") && word[0] != '-' })
	return "`" + deck.Line(strings.Join(words, " "), limit) + "`"
}

func (r *record) endingOf(tool *deck.ToolCard, steps []step, runs map[int]*run) (end ending) {
	if len(runs) == 0 {
		return end
	}
	echoed := map[string]bool{}
	for i := range steps {
		text, _ := steps[i].printed()
		for line := range strings.Lines(text) {
			echoed[strings.TrimSpace(line)] = true
		}
	}
	return ending{result: tool.Result, output: tool.Output, said: summarise(tool.Output, echoed), alone: len(runs) == 1}
}

func (r *record) ran(current *run, output string) {
	if current.build {
		r.builds.add(current)
		return
	}
	if r.tests.add(current); current.outcome == passed {
		r.builds.settle(current)
	} else if current.outcome == failed {
		r.failure = output
	}
}

// step follows a command that is no run of tests, and reports whether it only looks.
func (r *record) step(s *step, tool *deck.ToolCard) (looks bool) {
	name := s.program()
	switch {
	case refused(s, tool.Output):
	case name == "git":
		return r.git(s, tool.Result == deck.Succeeded || !s.vouched && tool.Result != "")
	case oneOf(name, formatters), oneOf(name, "make npm pnpm yarn cargo go just") && oneOf(s.words[len(s.words)-1], "lint fmt format clippy"):
	case oneOf(name, "apply_patch applypatch patch"):
		r.patch(s)
	case oneOf(name, "sed perl") && len(s.written) > 0:
		r.stream(s)
	case len(s.written) > 0 && (name == "" || oneOf(name, writers) || kindOf(r.place(s.dir, s.written[0])) == testFile):
		r.write(s)
	case name == "" || oneOf(name, quiet) || oneOf(name, probes):
		return true
	case oneOf(strings.TrimRight(name, "0123456789."), "python node ruby") && r.inline(s):
	default:
		r.opaque, r.commands = r.tick(), r.commands+1
	}
	return false
}

func (r *record) patch(s *step) {
	changes := changesOf(cmp.Or(s.document, s.words[len(s.words)-1]))
	if len(changes) == 0 {
		changes = []change{{path: unnamed, blind: true}}
	}
	for i := range changes {
		r.change(s.dir, &changes[i])
	}
}

func (r *record) write(s *step) {
	text, prints := s.printed()
	name := s.program()
	for i, target := range s.written {
		c := change{path: target, blind: true}
		switch {
		case !danger.Known(target):
			continue
		case path.Ext(target) == "" && kindOf(target) != testFile && !strings.HasSuffix(target, "file"): // A folder, or a program that was built.
			r.opaque = r.tick()
			continue
		case oneOf(name, "rm unlink"):
			c.deleted = true
		case name == "mv":
			c.deleted = i == 0 && kindOf(target) == testFile && kindOf(s.written[len(s.written)-1]) != testFile
		case name == "cp" && len(s.words) == 3 && strings.HasPrefix(s.words[1], target+"."): // From a backup.
			r.discard([]string{r.place(s.dir, target)}, false)
			continue
		case prints, s.document != "", name == "" || oneOf(name, "true : truncate"):
			c.blind, c.whole, c.added = false, !s.appends, strings.Split(text+s.document, "\n")
		}
		r.change(s.dir, &c)
	}
}

// stream follows sed and perl. Where the text that they replace is plain and the file was seen, the lines are known.
func (r *record) stream(s *step) {
	const mostScripts, longestLine = 8, 512
	var scripts []string
	for _, word := range operands(s.words[1:]) {
		if !slices.Contains(s.written, word) && len(scripts) < mostScripts {
			scripts = append(scripts, word)
		}
	}
	for _, target := range s.written[:min(len(s.written), maxNamesakes)] {
		if !danger.Known(target) {
			target = unnamed
		}
		for _, text := range scripts {
			old, replacement, deletes := substitution(text)
			c := change{path: target}
			if f := r.find(r.place(s.dir, target)); f != nil && old != "" {
				c.removed = f.holding(old)
			}
			for _, line := range c.removed {
				// One substitution after another could double a line each time.
				if !deletes && len(line)+strings.Count(line, old)*len(replacement) <= longestLine {
					c.added = append(c.added, strings.Split(strings.ReplaceAll(line, old, replacement), "\n")...)
				}
			}
			if c.blind = c.removed == nil; c.blind {
				c.removed, c.added = []string{old}, strings.Split(replacement, "\n")
			}
			r.change(s.dir, &c)
		}
	}
}

// substitution reads s/old/new/ and /old/d. Of any other script it returns the text that it may add.
func substitution(script string) (old, replacement string, deletes bool) {
	plain := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, `\n`, "\n"), `\t`, "\t"), `\`, "")
	}
	if rest := strings.TrimLeft(script, "0123456789,$"); len(rest) > 3 && rest[0] == 's' {
		if parts := strings.Split(rest[2:], rest[1:2]); len(parts) == 3 {
			old = plain(strings.TrimSuffix(strings.TrimPrefix(parts[0], "^"), "$"))
			if replacement = strings.ReplaceAll(parts[1], `\&`, statusMark); len(old) < deck.SummaryLimit {
				replacement = strings.Replace(replacement, "&", old, 1)
			}
			return old, plain(strings.ReplaceAll(replacement, statusMark, "&")), false
		}
	}
	if parts := strings.Split(script, "/"); len(parts) > 2 && strings.HasSuffix(script, "d") {
		return plain(parts[1]), "", true
	}
	return "", plain(script), false
}

// inline follows a program in the command itself, and reports whether it writes a file.
func (r *record) inline(s *step) bool {
	text := s.document + strings.Join(s.words[1:], " ")
	if !containsAny(text, "write_text(", "writeFile", "File.write", `'w')`, `"w")`, `'w',`, `"w",`) {
		return false
	}
	c := change{path: unnamed, blind: true}
	for i, part := range strings.Split(strings.ReplaceAll(text, `"`, "'"), "'") {
		if extension := path.Ext(part); i%2 == 1 && len(extension) > 1 && len(extension) < 6 && !strings.ContainsAny(part, " \n(") {
			c.path = part
			break
		}
	}
	r.change(s.dir, &c)
	return true
}

func (r *record) git(s *step, worked bool) (looks bool) {
	args := s.words[1:]
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if oneOf(args[0], "-C -c") && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 || oneOf(args[0], "status diff log show grep blame ls-files rev-parse branch remote") {
		return true
	}
	r.commands++
	names := operands(args[1:])
	switch verb := args[0]; {
	case verb == "add":
		r.staged = true
	case verb == "stash":
		if len(names) == 0 || oneOf(names[0], "push save") {
			r.stashed = r.firstEdit.happened()
		} else if oneOf(names[0], "pop apply") {
			r.stashed = false
		}
	case verb == "rm" && !slices.Contains(args, "--cached"), verb == "mv":
		r.write(&step{words: args, written: names, dir: s.dir})
	case verb == "apply" && !slices.Contains(args, "--check"):
		r.patch(s)
	case !worked:
	case verb == "commit":
		r.committed = r.tick()
		for _, f := range r.edited {
			f.committed = f.changed()
		}
	case verb == "checkout" && !slices.Contains(args, "-b"), verb == "restore" && !slices.Contains(args, "--staged"):
		for i := range names {
			names[i] = r.place(s.dir, names[i])
		}
		if len(names) > 0 {
			r.discard(names, false)
		}
	case verb == "reset" && slices.Contains(args, "--hard"):
		r.discard(nil, len(names) > 0 && names[0] != "HEAD")
	case verb == "revert" && r.committed.happened() && slices.Contains(names, "HEAD"):
		r.discard(nil, true)
	case verb == "revert":
		r.opaque = r.tick()
	case oneOf(verb, "pull merge rebase cherry-pick switch"):
		r.pulled = r.tick()
	}
	return false
}
