package match

import (
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// These have no option that writes a file or runs a program.
var (
	readers    = strings.Fields("basename cat cd cmp cut diff dirname echo grep head ls nl pwd realpath stat tail tr true wc")
	gitReaders = strings.Fields("blame cat-file diff diff-tree grep log ls-files ls-tree merge-base rev-list rev-parse shortlog show status")
)

// OnlyReads says why a shell line may do more than read, or is nil if it is sure not to.
func OnlyReads(line string) error {
	commands, err := Plain(line)
	for _, words := range commands {
		if !reads(words[0], words[1:]) {
			return fmt.Errorf("`%s` is not known to only read", deck.Line(Part{Words: words}.String(), deck.SummaryLimit))
		}
	}
	return err
}

func reads(program string, args []string) bool {
	switch program {
	case "git":
		return gitReads(args)
	case "rg":
		return !anyStarts(args, "--pre=", "--hostname-bin") && !slices.Contains(args, "--pre")
	case "find":
		return !anyStarts(args, "-delete", "-exec", "-ok", "-fls", "-fprint")
	case "sed": // Only to print a range of lines.
		return len(args) >= 2 && args[0] == "-n" && strings.Trim(args[1], "0123456789,$;p") == "" && !anyStarts(args[2:], "-")
	case "sort":
		return !slices.ContainsFunc(args, func(arg string) bool { return isFlag(arg) && strings.Trim(arg[1:], "fhnruV") != "" })
	}
	return slices.Contains(readers, program)
}

func gitReads(args []string) bool {
	switch {
	case len(args) > 2 && args[0] == "-C":
		return gitReads(args[2:])
	case len(args) > 1 && args[0] == "--no-pager":
		return gitReads(args[1:])
	case len(args) == 0 || !slices.Contains(gitReaders, args[0]):
		return false
	}
	opensPager := func(arg string) bool {
		return isFlag(arg) && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "O")
	}
	// git takes the start of an option for all of it: --output, --open-files-in-pager and --help, which can open a browser.
	return !anyStarts(args, "--ou", "--op", "--help") && (args[0] != "grep" || !slices.ContainsFunc(args, opensPager))
}

func anyStarts(args []string, starts ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(arg, start) })
	})
}
