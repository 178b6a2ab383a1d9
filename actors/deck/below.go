package deck

import "path/filepath"

// Below returns a path from a folder on, if it lies there as written. It follows no link.
func Below(dir, path string) (rest string, inside bool) {
	rest, err := filepath.Rel(dir, path)
	return rest, dir != "" && err == nil && filepath.IsLocal(rest)
}
