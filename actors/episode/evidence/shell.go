package evidence

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"deckd/actors/danger"
)

// maxScripts bounds sh -c within sh -c.
const maxScripts = 4

// longestDir bounds the folder that is kept for a shell, which a cd that failed unseen makes longer each time.
const longestDir = 1024

// step is one simple command of a script.
type step struct {
	words    []string // without wrappers
	written  []string
	document string // its here-document, or the text that is piped to it
	appends  bool
	dir      string
	// vouched means that the script fails if this step does.
	vouched bool
	// sifted means that a filter may have dropped its failures from the output, and lines that only so many of the first are left.
	sifted bool
	lines  int
	// tail is how many of the last lines are left, if not all.
	tail int
	// cheer is what the script prints only if this step succeeds, and label what it prints before this step's exit code.
	cheer, label string
	labelled     bool
}

func (s *step) program() string {
	if len(s.words) == 0 {
		return ""
	}
	return danger.Program(s.words[0])
}

// printed is the text of an echo or a printf.
func (s *step) printed() (text string, prints bool) {
	if name := s.program(); name != "echo" && name != "printf" {
		return "", false
	}
	words := s.words[1:]
	for len(words) > 0 && oneOf(words[0], "-e -n -- %s %s\\n") {
		words = words[1:]
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.Join(words, " "), `\n`, "\n"), `\t`, "\t"), true
}

// script lists a command's steps in the order in which they run.
type script struct {
	parser            *syntax.Parser
	steps             []step
	dir               string
	variables         map[string]string
	errexit, pipefail bool
	depth             int
}

// statusMark stands for $? in a step's words.
const statusMark = "\uE002"

func (s *script) parse(text string, vouched bool) bool {
	file, err := s.parser.Parse(strings.NewReader(text), "")
	if err == nil {
		s.list(file.Stmts, vouched)
	}
	return err == nil
}

func (s *script) list(statements []*syntax.Stmt, vouched bool) {
	for i, statement := range statements {
		before := len(s.steps)
		s.statement(statement, vouched && (s.errexit || i == len(statements)-1))
		if before == 0 || before == len(s.steps) {
			continue
		}
		text, _ := s.steps[before].printed()
		if previous := &s.steps[before-1]; strings.Contains(text, statusMark) {
			previous.label, _, previous.labelled = strings.Cut(strings.TrimSpace(text), statusMark)
		}
	}
}

func (s *script) statement(statement *syntax.Stmt, vouched bool) {
	vouched = vouched && !statement.Background && !statement.Negated
	switch command := statement.Cmd.(type) {
	case *syntax.FuncDecl:
	case nil, *syntax.CallExpr:
		s.call(statement, vouched)
	case *syntax.BinaryCmd:
		s.pair(command, vouched)
	case *syntax.Block:
		s.list(command.Stmts, vouched)
	case *syntax.Subshell:
		dir := s.dir
		s.list(command.Stmts, vouched)
		s.dir = dir
	default:
		_, timed := command.(*syntax.TimeClause)
		syntax.Walk(command, func(node syntax.Node) bool {
			inner, found := node.(*syntax.Stmt)
			if found {
				s.statement(inner, vouched && timed)
			}
			return !found
		})
	}
}

func (s *script) pair(pair *syntax.BinaryCmd, vouched bool) {
	piped, start := pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll, len(s.steps)
	s.statement(pair.X, vouched && (pair.Op == syntax.AndStmt || piped && s.pipefail || pair.Op == syntax.OrStmt && fails(pair.Y)))
	middle := len(s.steps)
	s.statement(pair.Y, vouched && pair.Op != syntax.OrStmt)
	if start == middle || middle == len(s.steps) {
		return
	}
	left, right := &s.steps[middle-1], &s.steps[middle]
	if text, _ := right.printed(); pair.Op == syntax.AndStmt {
		left.cheer = strings.TrimSpace(text)
	}
	if !piped {
		return
	}
	if text, _ := left.printed(); right.document == "" && len(left.written) == 0 {
		right.document = text + left.document
	}
	if right.document == "" && right.program() == "tee" {
		right.written = nil // A log.
	}
	sifted, lines := right.sifts()
	for i := max(start, middle-maxScripts); i < middle; i++ {
		s.steps[i].sifted, s.steps[i].lines = s.steps[i].sifted || sifted, max(s.steps[i].lines, lines)
		if right.program() == "tail" {
			s.steps[i].tail = right.kept()
		}
	}
}

// fails reports whether a statement only hands a failure on.
func fails(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && oneOf(call.Args[0].Lit(), "exit false") && call.Args[len(call.Args)-1].Lit() != "0"
}

// sifts says what a filter does to the output that it is given.
func (s *step) sifts() (sifted bool, lines int) {
	switch s.program() {
	case "tail", "tee", "cat":
		return false, 0
	case "head":
		return false, s.kept()
	case "grep", "egrep", "rg":
		return slices.Contains(s.words, "-v") == strings.Contains(strings.ToLower(strings.Join(s.words, " ")), "fail"), 0
	}
	return true, 0
}

// kept is how many lines a head or a tail lets through.
func (s *step) kept() int {
	const usual = 10
	if len(s.words) == 1 {
		return usual
	}
	lines, _ := strconv.Atoi(strings.TrimLeft(s.words[len(s.words)-1], "-n"))
	return max(lines, 1)
}

func (s *script) call(statement *syntax.Stmt, vouched bool) {
	survey, document := danger.ExamineStatement(statement, s.variables)
	one := step{document: document, dir: s.dir, vouched: vouched}
	one.written = slices.DeleteFunc(survey.Written, func(file string) bool { return file == "" || strings.HasPrefix(file, "/dev/") })
	for _, words := range survey.Commands {
		if inner, found := innerScript(words, document); found && s.depth < maxScripts {
			nested := *s
			nested.depth, nested.errexit, nested.pipefail = s.depth+1, false, slices.Contains(words, "pipefail")
			nested.parse(inner, vouched)
			s.steps = nested.steps
			return
		}
		one.words = words
	}
	one.appends = slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.AppOut }) ||
		one.program() == "tee" && slices.Contains(one.words, "-a")
	switch last := len(one.words) - 1; one.program() {
	case "cd", "pushd":
		// A shell that keeps its folder may be there already.
		if target := path.Clean(slashed(one.words[last])); last > 0 && danger.Known(target) && !sameFile(s.dir, target) && len(path.Join(s.dir, target)) <= longestDir {
			s.dir = join(s.dir, target)
		} else if path.IsAbs(target) {
			s.dir = target
		}
	case "set":
		s.pipefail = s.pipefail || slices.Contains(one.words, "pipefail")
		if last > 0 && strings.Contains(one.words[1], "e") {
			s.errexit = one.words[1][0] == '-'
		}
	}
	s.steps = append(s.steps, one)
}

// innerScript returns what a shell is told to run.
func innerScript(words []string, document string) (text string, found bool) {
	if !oneOf(danger.Program(words[0]), "sh bash zsh dash") {
		return "", false
	}
	for i, word := range words[:len(words)-1] {
		if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.HasSuffix(word, "c") {
			return words[i+1], true
		}
	}
	return document, document != "" && len(words) == 1
}
