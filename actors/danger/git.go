package danger

import "strings"

const dropsRecovery = "drops git's means of recovery"

// GitValued lists git's own options that take a value.
const GitValued = "-C -c --git-dir --work-tree --namespace --config-env"

func (s *scan) git(args []string) {
	global := parseLeading(args, GitValued)
	args = global.after(1)
	switch global.operand(0) {
	case "push":
		s.push(parse(args, "-o --push-option --repo --receive-pack --exec"))
	case "reset":
		s.flagIf(parse(args, "").has("--hard"), discardsWork)
	case "clean":
		s.flagIf(!parse(args, "-e --exclude").has("-n --dry-run -i --interactive"), "deletes untracked files")
	case "checkout":
		a := parse(args, "-b -B")
		s.flagIf(a.has("-f --force") || anyOf(args, "-- .") && !a.has("--ours --theirs"), discardsWork)
	case "switch":
		s.flagIf(anyOf(args, "-f --force --discard-changes"), discardsWork)
	case "restore":
		a := parse(args, "-s --source")
		s.flagIf(!a.has("-S --staged") || a.has("-W --worktree"), discardsWork)
	case "rm":
		a := parse(args, "")
		s.flagIf(a.has("-f --force") && !a.has("--cached -n --dry-run"), discardsWork)
		if !a.has("--cached -n --dry-run") {
			s.writes(a.operands...)
		}
	case "mv":
		s.writes(parse(args, "").operands...)
	case "stash":
		s.flagIf(oneOf(parse(args, "-m").operand(0), "drop clear"), discardsWork)
	case "worktree":
		a := parse(args, "")
		s.flagIf(a.operand(0) == "remove" && a.has("-f --force"), discardsWork)
	case "branch":
		a := parse(args, "")
		s.flagIf(a.has("-D") || a.has("-d --delete") && a.has("-f --force"), "deletes an unmerged branch")
	case "filter-branch", "filter-repo":
		s.flag("rewrites history")
	case "reflog":
		s.flagIf(oneOf(parse(args, "").operand(0), "expire delete"), dropsRecovery)
	case "gc":
		s.flagIf(anyOf(args, "--prune=now --prune=all"), dropsRecovery)
	case "submodule":
		if a := parseLeading(args, ""); a.operand(0) == "foreach" {
			s.script(strings.Join(parseLeading(a.after(1), "").operands, " "), input{})
		}
	}
}

func (s *scan) push(a arguments) {
	if a.has("-n --dry-run") {
		return
	}
	s.flagIf(a.has("-f --force-with-lease --mirror") || anyHasPrefix(a.operands, "+"), "force push")
	s.flagIf(a.has("-d --delete --prune") || anyHasPrefix(a.operands, ":"), "deletes a remote branch")
}
