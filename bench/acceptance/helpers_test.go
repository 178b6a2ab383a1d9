package acceptance

import (
	"fmt"

	"deckd/bench/lab"
	"deckd/config/need"
)

// unless turns a condition into what Eventually takes.
func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func git(l *lab.Lab, args ...string) {
	l.T.Helper()
	if result := l.Run(need.Program(l.T, "git"), args...); result.Code != 0 {
		l.T.Fatalf("git %q: %s", args, result)
	}
}
