package cli

import (
	"errors"
	"fmt"
)

// ErrReported fails a command that has already said why.
var ErrReported = errors.New("already reported")

// UsageError is a mistake in the command line.
type UsageError struct{ error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }
