package git

import "context"

// Files lists the files below a folder that git does not ignore, tracked or not.
func Files(ctx context.Context, dir string) ([]string, error) {
	git, err := inert(ctx, dir)
	if err != nil {
		return nil, err
	}
	git.dir = dir
	return git.list("ls-files", "--cached", "--others", "--exclude-standard", "-z")
}
