package git

import (
	"context"
	"strings"
)

// Files lists the files below a folder that git does not ignore, tracked or not.
func Files(ctx context.Context, dir string) ([]string, error) {
	git, err := inert(ctx, dir)
	if err != nil {
		return nil, err
	}
	git.dir = dir
	listed, err := git.run("ls-files", "--cached", "--others", "--exclude-standard", "-z")
	return strings.FieldsFunc(listed, func(r rune) bool { return r == 0 }), err
}
