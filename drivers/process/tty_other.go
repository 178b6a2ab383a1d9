//go:build !linux && !darwin

package process

// Controlling finds no terminal on this system.
func Controlling(int) Control { return Control{} }

// Environ is of no use without a terminal.
func Environ(int) []string { return nil }

func attached(int, string) bool { return false }

func keyByKey(string) bool { return false }
