package git

// History reads the commits of repositories, for evidence.
type History struct{}
