package danger

import (
	"slices"
	"strings"
)

// wrapper is a program whose operands are another command.
type wrapper struct {
	valued string // its options that take a value
	skip   int    // its own operands, before the command
	script string // its options whose value is a script
	inert  string // its options with which it runs nothing
	joins  bool   // it hands its operands to a shell as one line
	shell  bool   // without a command, it may start a shell on its input
	root   bool
}

const shells = "sh bash zsh dash ksh ash fish csh tcsh"

const containerValued = "-e -u -w --env --env-file --user --workdir"

const sshValued = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"

// A key of two words is a program and its subcommand.
var wrappers = map[string]wrapper{
	"bundle exec":  {},
	"docker exec":  {valued: containerValued, skip: 1},
	"kubectl exec": {valued: "-c -n --container --namespace", skip: 1},
	"npm exec":     {valued: "-w --package", script: "-c --call"},
	"pipenv run":   {},
	"pipx run":     {valued: "--spec --python"},
	"pnpm dlx":     {valued: "--package"},
	"pnpm exec":    {},
	"podman exec":  {valued: containerValued, skip: 1},
	"poetry run":   {},
	"uv run":       {valued: "-p --python --with --project --directory --extra --group"},
	"yarn dlx":     {valued: "-p --package"},

	"builtin":    {},
	"bunx":       {valued: "-p --package"},
	"busybox":    {},
	"caffeinate": {valued: "-t -w"},
	"chroot":     {skip: 1, shell: true},
	"chrt":       {skip: 1},
	"command":    {inert: "-v -V"},
	"doas":       {valued: "-u -C", root: true, shell: true},
	"env":        {valued: "-u -C -P --unset --chdir", script: "-S --split-string"},
	"eval":       {joins: true},
	"exec":       {valued: "-a"},
	"flock":      {valued: "-w -E --timeout", skip: 1, script: "-c --command"},
	"gtimeout":   {valued: "-k -s --kill-after --signal", skip: 1},
	"ionice":     {valued: "-c -n --class --classdata"},
	"nice":       {valued: "-n --adjustment"},
	"noglob":     {},
	"nohup":      {},
	"npx":        {valued: "-p --package", script: "-c --call"},
	"parallel":   {valued: "-j -n -I -S --jobs", joins: true},
	"pkexec":     {valued: "--user", root: true, shell: true},
	"run0":       {valued: "-u -g -D --user --group", root: true, shell: true},
	"runuser":    {valued: "-u -g -s", script: "-c --command", root: true},
	"setsid":     {},
	"ssh":        {valued: sshValued, skip: 1, joins: true, shell: true},
	"stdbuf":     {valued: "-i -o -e"},
	"strace":     {valued: "-e -o -p -s -u -E"},
	"sudo":       {valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir", root: true, shell: true},
	"taskset":    {skip: 1},
	"time":       {valued: "-f -o --format --output"},
	"timeout":    {valued: "-k -s --kill-after --signal", skip: 1},
	"unshare":    {shell: true},
	"uvx":        {valued: "-p --python --from --with"},
	"watch":      {valued: "-n --interval", joins: true},
	"xargs":      {valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"},
}

// run judges one command, and any that it starts.
func (s *scan) run(words []string, in input) {
	if len(words) == 0 {
		return
	}
	if s.survey != nil {
		s.survey.Commands = append(s.survey.Commands, words)
	}
	name, args := program(words[0]), words[1:]
	w, wraps := wrappers[name]
	if !wraps && len(args) > 0 {
		if w, wraps = wrappers[name+" "+args[0]]; wraps {
			args = args[1:]
		}
	}
	if wraps {
		s.nested(func() { s.unwrap(name, w, args, in) })
		return
	}
	if oneOf(name, shells) {
		s.shell(args, in)
		return
	}
	switch name {
	case "source", ".":
		s.scriptFile(parseLeading(args, "").operand(0), in)
	case "su", "sudoedit":
		s.flag(asRoot)
		if script, ok := parse(args, "-c --command").value("-c --command"); ok {
			s.script(script, in)
		} else {
			s.scriptFile("-", in)
		}
	case "trap":
		s.script(parseLeading(args, "").operand(0), input{})
	case "alias":
		for _, definition := range args {
			_, script, _ := strings.Cut(definition, "=")
			s.script(script, input{})
		}
	case "find":
		s.nested(func() { s.find(args) })
	case "fd", "fdfind":
		if at := slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, "-x -X --exec --exec-batch") }); at >= 0 {
			s.nested(func() { s.runOnEach(args[at+1:]) })
		}
	default:
		s.flagIf(isComputed(name), computed)
		s.interpreter(name, args, in)
		s.judge(name, args, in)
	}
}

func (s *scan) unwrap(name string, w wrapper, args []string, in input) {
	s.flagIf(w.root, asRoot)
	valued := w.valued + " " + w.script
	own := parseLeading(args, valued)
	if w.skip > 0 { // Options may also follow ssh's host and flock's file.
		later := parseLeading(own.after(w.skip), valued)
		own = arguments{append(own.options, later.options...), later.operands}
	}
	command := own.operands
	for !w.joins && len(command) > 0 && (command[0] == "-" || strings.Contains(command[0], "=")) {
		command = command[1:] // env and sudo take assignments first.
	}
	script, scripted := own.value(w.script)
	switch {
	case own.has(w.inert):
	case scripted:
		s.script(script+" "+strings.Join(command, " "), in)
	case len(command) == 0 && w.shell:
		s.scriptFile("-", in)
	case w.joins:
		s.script(strings.Join(command, " "), in)
	case name == "xargs" && len(command) > 0:
		s.flagIf(program(command[0]) == "rm" && !parse(command[1:], "").has(recursive), "deletes a list of files")
		placeholder, _ := own.value("-I -J")
		s.run(append(fillIn(command, placeholder), unknown), input{})
	default:
		s.run(command, in)
	}
}

// fillIn marks the places where xargs or find puts each name.
func fillIn(command []string, placeholder string) []string {
	filled := slices.Clone(command)
	for i := range filled {
		if placeholder != "" {
			filled[i] = strings.ReplaceAll(filled[i], placeholder, unknown)
		}
	}
	return filled
}

func (s *scan) shell(args []string, in input) {
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "+") { // +e and +o are options too.
			args[i] = "-" + arg[1:]
		}
	}
	own := parseLeading(args, "-o -O --rcfile --init-file")
	switch {
	case own.has("-n --version"):
	case own.has("-c"):
		s.script(own.operand(0), in)
	case own.has("-s") || len(own.operands) == 0:
		s.scriptFile("-", in)
	default:
		s.scriptFile(own.operand(0), in)
	}
}

const standardInput = "- /dev/stdin /dev/fd/0 /proc/self/fd/0"

func (s *scan) scriptFile(file string, in input) {
	s.flagIf(file == pipeFile, pipedShell)
	if oneOf(file, standardInput) {
		s.flagIf(in.piped, pipedShell)
		s.script(in.text, input{})
	}
}

// interpreter flags a program in another language that comes from a pipe, where nobody can read it first.
func (s *scan) interpreter(name string, args []string, in input) {
	if !oneOf(strings.TrimRight(name, "0123456789."), "python perl ruby node php pwsh") {
		return
	}
	own := parseLeading(args, "-c -m -e -E -r -W -X")
	if own.has("-c -m -e -E -p -r --eval --print --version") {
		return
	}
	file := own.operand(0)
	s.flagIf(file == pipeFile || in.piped && (file == "" || oneOf(file, standardInput)), "pipes into an interpreter")
}

func (s *scan) find(args []string) {
	for len(args) > 0 {
		primary := args[0]
		args = args[1:]
		switch primary {
		case "-delete":
			s.flag(recursiveDelete)
		case "-name", "-iname", "-path", "-regex", "-printf":
			args = args[min(1, len(args)):]
		case "-exec", "-execdir", "-ok", "-okdir":
			end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
			if end < 0 {
				end = len(args)
			}
			s.runOnEach(args[:end])
			args = args[end:]
		}
	}
}

// runOnEach judges a command that is run on every file of a tree.
func (s *scan) runOnEach(command []string) {
	s.flagIf(len(command) > 0 && oneOf(program(command[0]), "rm unlink"), recursiveDelete)
	s.run(fillIn(command, "{}"), input{})
}
