// Package danger says why a shell command or a file edit deserves a second look.
// It guards against accidents and is no sandbox: it reads the command, not the scripts that it starts.
package danger

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"deckd/actors/deck"
)

// A command past one of these limits is flagged, since nothing vouches for it.
const (
	// MaxBytes is also the most of a command that a person is shown.
	MaxBytes = deck.DetailLimit
	// MaxDepth counts groups, substitutions, wrappers and scripts within one another.
	MaxDepth = 64
	// maxWork bounds the bytes read again through eval, sh -c, variables and function calls.
	maxWork = 16 * MaxBytes
	// statementWork is what judging one statement costs, in bytes read.
	statementWork = 16
)

// The reasons that more than one rule gives.
const (
	tooLong         = "too long to check"
	tooDeep         = "too deeply nested to check"
	unparsed        = "cannot be parsed"
	computed        = "command name is computed"
	pipedShell      = "pipes into a shell"
	asRoot          = "runs as root"
	recursiveDelete = "recursive delete"
	writesDevice    = "writes to a device"
	discardsWork    = "discards uncommitted work"
)

// Shell returns short reasons to be careful with a command, each once. A calm command has none.
func Shell(command string) []string {
	if len(command) > MaxBytes {
		return []string{tooLong}
	}
	s := scan{variables: map[string]string{}, functions: map[string]*function{}}
	s.script(command, input{})
	return s.reasons
}

// scan is one pass over a command.
type scan struct {
	reasons   []string
	depth     int
	work      int
	variables map[string]string
	functions map[string]*function
	survey    *Survey // nil where only the reasons matter
}

type function struct {
	body    *syntax.Stmt
	running bool
}

// input is what a command finds on its standard input.
type input struct {
	piped bool
	text  string // a here-document or here-string
}

func (s *scan) flag(reasons ...string) {
	for _, reason := range reasons {
		if !slices.Contains(s.reasons, reason) {
			s.reasons = append(s.reasons, reason)
		}
	}
}

func (s *scan) flagIf(condition bool, reason string) {
	if condition {
		s.flag(reason)
	}
}

// spend reports whether the scan may read size more bytes.
func (s *scan) spend(size int) bool {
	s.work += size
	s.flagIf(s.work > maxWork, tooDeep)
	return s.work <= maxWork
}

func (s *scan) nested(visit func()) {
	if s.depth >= MaxDepth {
		s.flag(tooDeep)
		return
	}
	s.depth++
	visit()
	s.depth--
}

func (s *scan) script(text string, in input) {
	if text == "" || !s.spend(len(text)) {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil { // The parser also refuses nesting past 10,000 levels, which bounds its stack.
		s.flag(unparsed)
		return
	}
	s.walk(file, in)
}

// walk visits the outermost statements within a node.
func (s *scan) walk(root syntax.Node, in input) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.nested(func() { s.statement(node, in) })
			return false
		case *syntax.ProcSubst:
			for _, statement := range node.Stmts {
				s.walk(statement, input{piped: in.piped || node.Op == syntax.CmdOut})
			}
			return false
		case *syntax.Assign:
			s.assign(node)
		}
		return true
	})
}

func (s *scan) statement(statement *syntax.Stmt, in input) {
	if !s.spend(statementWork) {
		return
	}
	for _, redirect := range statement.Redirs {
		s.walk(redirect, in)
		in = s.redirect(redirect, in)
	}
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		s.chain(command, in)
	case *syntax.FuncDecl:
		s.declare(command)
	case *syntax.CallExpr:
		s.walk(command, in)
		s.call(command, in)
	default:
		s.walk(command, in)
	}
}

// chain unrolls a && b | c, which the parser nests to the left, so that length does not count as depth.
func (s *scan) chain(last *syntax.BinaryCmd, in input) {
	links := []*syntax.BinaryCmd{last}
	for {
		previous, ok := last.X.Cmd.(*syntax.BinaryCmd)
		if !ok || len(last.X.Redirs) > 0 {
			break
		}
		links, last = append(links, previous), previous
	}
	s.walk(last.X, in)
	for _, link := range slices.Backward(links) {
		if link.Op == syntax.Pipe || link.Op == syntax.PipeAll {
			s.walk(link.Y, input{piped: true})
		} else {
			s.walk(link.Y, in)
		}
	}
}

func (s *scan) redirect(redirect *syntax.Redirect, in input) input {
	target := s.text(redirect.Word)
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return input{text: s.hereDocument(redirect)}
	case syntax.WordHdoc:
		return input{text: target}
	case syntax.RdrIn:
		if s.survey != nil {
			s.survey.Read = append(s.survey.Read, target)
		}
		return input{piped: target == pipeFile}
	case syntax.DplIn:
	default:
		s.writes(target)
	}
	return in
}

func (s *scan) declare(declaration *syntax.FuncDecl) {
	declared := &function{body: declaration.Body, running: true}
	if declaration.Name != nil {
		s.functions[declaration.Name.Value] = declared
	}
	s.walk(declared.body, input{})
	declared.running = false
}

func (s *scan) call(call *syntax.CallExpr, in input) {
	var words []string
	for _, word := range call.Args {
		for _, word := range s.alternatives(word) {
			words = append(words, s.fields(word)...)
		}
	}
	if len(words) == 0 {
		return
	}
	// A variable's value is only a guess, since any branch may have set it.
	s.flagIf(isComputed(program(literal(call.Args[0]))), computed)
	if called, ok := s.functions[words[0]]; ok {
		s.callFunction(called, words[1:], in)
	}
	s.run(words, in)
}

// callFunction reads a body again, now that its arguments and input are known.
func (s *scan) callFunction(called *function, args []string, in input) {
	if called.running {
		s.flagIf(in.piped, "fork bomb")
		return
	}
	if !s.spend(int(called.body.End().Offset()) - int(called.body.Pos().Offset())) {
		return
	}
	s.set("@", strings.Join(args, " "))
	for i, arg := range args {
		s.set(strconv.Itoa(i+1), arg)
	}
	called.running = true
	s.walk(called.body, in)
	called.running = false
}
