package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
)

const (
	maxSlug     = 40
	maxRepoName = 60
)

// Workspaces implements task.Workspaces. No hook of a repository runs, since a worker can write one.
type Workspaces struct {
	// Root is the folder of all places.
	Root string
	// Env returns the environment of git's filters, such as LFS, which must run for files to be whole. It holds no secret.
	Env func() []string
	// RemoteEnv is for reaching a remote, and holds the user's credentials.
	RemoteEnv []string
	// Offline keeps git from every remote.
	Offline bool

	turns sync.Map // a chan for each git folder
}

func (w *Workspaces) open(ctx context.Context, repo string) (*origin, error) {
	common, ok := commonDir(repo)
	if !ok {
		return nil, deck.Errorf(deck.NotFound, "there is no git repository at %s any more; put it back, or add the task anew", repo)
	}
	git := runner{ctx: ctx, dir: repo, inherits: w.Env(), unattended: true, env: []string{
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1",
	}}
	if w.Offline {
		git.env = append(git.env, "GIT_ALLOW_PROTOCOL=file", "GIT_LFS_SKIP_SMUDGE=1")
	}
	git.configure([][2]string{
		{"core.hooksPath", os.DevNull}, {"core.fsmonitor", ""}, {"core.safecrlf", "false"}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
		{"submodule.recurse", "false"}, {"log.showSignature", "false"}, {"lfs.skipdownloaderrors", "true"},
	})
	return &origin{git, common, w.RemoteEnv}, nil
}

// alone waits for the repository's turn. Git fails if it lists the worktrees, as a fetch does too, while one is added.
func (w *Workspaces) alone(o *origin, do func() error) error {
	stored, _ := w.turns.LoadOrStore(o.common, make(chan struct{}, 1))
	turn, _ := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
	case <-o.ctx.Done():
		return o.ctx.Err()
	}
	defer func() { <-turn }()
	return do()
}

// Inspect implements task.Workspaces.
func (w *Workspaces) Inspect(ctx context.Context, dir string) (repo, base string, err error) {
	shown := deck.Line(dir, deck.PathLimit)
	if _, err := exec.LookPath("git"); err != nil {
		return "", "", deck.Errorf(deck.Unavailable, "%v", errNoGit)
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return "", "", deck.Errorf(deck.Invalid, "there is no folder %s", shown)
	}
	found, ok := find(dir)
	switch {
	case isGitDir(dir) && (!ok || !sameFile(dir, found.gitDir)):
		return "", "", deck.Errorf(deck.Invalid, "%s is a bare repository; name a checkout of it", shown)
	case !ok:
		return "", "", deck.Errorf(deck.Invalid, "%s is in no git repository; run `git init` there, or choose the scratch workspace", shown)
	}
	repo = found.root
	if common, ok := commonDir(repo); !ok || !sameFile(common, found.common()) {
		repo = found.common()
	}
	o, err := w.open(ctx, realPath(repo))
	if err != nil {
		return "", "", err
	}
	commit, branch := o.head(found.gitDir)
	if commit == "" {
		return "", "", deck.Errorf(deck.Invalid, "%s has no commit yet; make one for the task's branch to start from", shown)
	}
	return o.dir, cmp.Or(branch, commit), nil
}

// realPath resolves the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// Plan implements task.Workspaces. Unless it publishes, it mostly needs no git process.
func (w *Workspaces) Plan(ctx context.Context, wish deck.PlaceWish) (deck.TaskPlace, error) {
	// Git and the agents name a folder by its real path.
	root := realPath(w.Root)
	if wish.Repo == "" {
		dir := filepath.Join(root, "scratch-task-"+wish.Task)
		return deck.TaskPlace{Dir: dir + freeSuffix(func(suffix string) bool { return safefile.Exists(dir + suffix) })}, nil
	}
	o, err := w.open(ctx, wish.Repo)
	if err != nil {
		return deck.TaskPlace{}, err
	}
	place, prefix := deck.TaskPlace{Repo: wish.Repo}, "deckd/"
	var published []string
	if wish.Publish {
		place.Base, place.BaseCommit, published, err = w.remoteBase(o, wish)
	} else {
		place.Base, place.BaseCommit, err = o.localBase(wish)
	}
	if err != nil {
		return deck.TaskPlace{}, err
	}
	// Git keeps no branch below the name of another.
	if o.ref(heads+"deckd") != "" || slices.Contains(published, "deckd") {
		prefix = "deckd-"
	}
	branch := strings.TrimSuffix(prefix+"task-"+wish.Task+"-"+slug(wish.Title, maxSlug), "-")
	name := cmp.Or(slug(repository{root: wish.Repo}.name(), maxRepoName), "repo") + "-task-" + wish.Task
	suffix := freeSuffix(func(suffix string) bool {
		return safefile.Exists(filepath.Join(root, name+suffix)) || safefile.Exists(filepath.Join(o.common, "worktrees", name+suffix)) ||
			o.ref(heads+branch+suffix) != "" || o.ref("refs/remotes/origin/"+branch+suffix) != "" ||
			safefile.Exists(filepath.Join(o.common, heads, branch+suffix)) || slices.Contains(published, branch+suffix)
	})
	place.Dir, place.Branch = filepath.Join(root, name+suffix), branch+suffix
	return place, nil
}

func freeSuffix(taken func(suffix string) bool) (suffix string) {
	for n := 2; taken(suffix); n++ {
		suffix = "-" + strconv.Itoa(n)
	}
	return suffix
}

// slug keeps to what is safe in a ref, a path and a shell.
func slug(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	joined := strings.Join(words, "-")
	if len(joined) <= limit {
		return joined
	}
	if end := strings.LastIndexByte(joined[:limit+1], '-'); end > 0 {
		return joined[:end]
	}
	return joined[:limit]
}

func (o *origin) localBase(wish deck.PlaceWish) (base, commit string, err error) {
	base = cmp.Or(wish.Base, "HEAD")
	if commit = o.ref(heads + base); commit == "" {
		commit = o.revision(base)
	}
	if commit == "" {
		if _, err := o.run("rev-parse", "--git-dir"); err != nil {
			return "", "", err
		}
		return "", "", fmt.Errorf("its base %q is not in %s; bring that back, or set base for the repository in config.toml", base, wish.Repo)
	}
	for _, blocker := range slices.Backward(wish.After) {
		if tip := o.ref(heads + blocker.Branch); tip != "" && tip != blocker.BaseCommit && !o.holds(commit, tip) {
			return blocker.Branch, tip, nil
		}
	}
	return base, commit, nil
}

// Head implements task.Workspaces.
func (w *Workspaces) Head(ctx context.Context, place deck.TaskPlace) (string, error) {
	o, err := w.open(ctx, place.Repo)
	if err != nil {
		return "", err
	}
	return o.tip(place)
}

// IsPlace reports whether a folder is, or lies in, one that was made for a task or its reviewer.
func (w *Workspaces) IsPlace(dir string) bool {
	if !strings.Contains(dir, "-task-") {
		return false
	}
	inside := deck.Within(realPath(w.Root), dir)
	name, _, _ := strings.Cut(inside, string(filepath.Separator))
	return inside != dir && strings.Contains(name, "-task-")
}
