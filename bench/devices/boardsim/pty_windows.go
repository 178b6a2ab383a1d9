package boardsim

import "os"

func interruptible(*os.File) error { return nil }
