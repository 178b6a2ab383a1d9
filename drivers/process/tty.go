package process

// Control is how a process stands to its controlling terminal.
type Control struct {
	TTY string // empty if it has none
	// Foreground means that it runs, in the terminal's foreground process group.
	Foreground bool
}

// Reads reports whether a process takes that terminal's keys as they come, and draws on it.
// A run that only prints leaves the terminal in line mode, where keys wait for the shell.
func Reads(pid int, tty string) bool {
	control := Controlling(pid)
	return tty != "" && control.TTY == tty && control.Foreground && attached(pid, tty) && keyByKey(tty)
}

// ChildInForeground reports whether a process's child has its terminal. A shell that runs a command has given that away.
func ChildInForeground(pid int) bool {
	below := Descendants(pid)
	return len(below) > 0 && Controlling(below[0]).Foreground
}
