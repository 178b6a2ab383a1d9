package spool

import "os"

// Windows refuses to rename a file that a hook has open, which serves as the lock.

func tryShare(*os.File) bool { return true }

// TryOwn reports whether every hook has finished with the file.
func TryOwn(*os.File) bool { return true }
