package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/config/paths"
)

const (
	tasksKey, reposKey, pollKey = "tasks", "repos", "poll"
	maxCommandBytes             = 2 << 10
)

// Tasks holds the tables [tasks] and [repos.PATH].
type Tasks struct {
	// Poll is how often an open pull request is looked at.
	Poll     time.Duration
	defaults deck.RepoSettings
	repos    []repo
}

type repo struct {
	key, table, path string
	deck.RepoSettings
}

func taskSettings() []setting {
	return []setting{{tasksKey + "." + pollKey, "2m", func(c *Config, value string) error {
		if readDuration(value, &c.Tasks.Poll) != nil {
			return fmt.Errorf(`is %q; use a duration such as "30s" or "2m"`, value)
		}
		return nil
	}}}
}

// takeRepos takes the settings for repositories out of a file's values. They bypass koanf, which would take the dots in a path for levels.
func takeRepos(values map[string]any, c *Config) (err error) {
	shared, isTable := values[tasksKey].(map[string]any)
	if values[tasksKey] != nil && !isTable {
		return under(tasksKey, errors.New("write the defaults for tasks under a line [tasks]"))
	}
	defaults := maps.Clone(shared)
	delete(defaults, pollKey)
	maps.DeleteFunc(shared, func(key string, _ any) bool { return key != pollKey })
	c.Tasks.defaults, err = readRepo(defaults, deck.RepoSettings{Mode: deck.EditAccess, Timeout: deck.DefaultJobTimeout})
	if err != nil {
		return under(tasksKey, fmt.Errorf("[tasks]: %w", err))
	}
	const example = `[repos."~/code/app"]`
	tables, isTable := values[reposKey].(map[string]any)
	if values[reposKey] != nil && !isTable {
		return under(reposKey, errors.New("write each repository's settings under a line such as "+example))
	}
	delete(values, reposKey)
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		r, folder := repo{key: reposKey + "." + name, table: fmt.Sprintf("[repos.%q]", name)}, strings.TrimRight(name, "/")+"/."
		fields, isTable := tables[name].(map[string]any)
		if !isTable || !filepath.IsAbs(name) && !strings.HasPrefix(folder, "~/") {
			return under(r.key, fmt.Errorf("%s: name a repository by its whole path in quotes, as in %s", r.table, example))
		}
		if r.RepoSettings, err = readRepo(fields, c.Tasks.defaults); err == nil {
			err = setFile(c, &r.path, folder)
		}
		if err != nil {
			return under(r.key, fmt.Errorf("%s: %w", r.table, err))
		}
		c.Tasks.repos = append(c.Tasks.repos, r)
	}
	return nil
}

func readRepo(fields map[string]any, s deck.RepoSettings) (deck.RepoSettings, error) {
	// One agent's model means nothing to another.
	if agent, set := fields["agent"]; set && agent != s.Worker.Agent {
		s.Worker = deck.Casting{}
	}
	if agent, set := fields["reviewer"]; set && agent != s.Review.Agent {
		s.Review = deck.Casting{}
	}
	readers := map[string]func(any) error{
		"setup": readCommand(&s.Setup), "verify": readCommand(&s.Verify), "base": readName(&s.Base),
		"agent": readName(&s.Worker.Agent), "model": readName(&s.Worker.Model), "effort": readName(&s.Worker.Effort),
		"reviewer": readName(&s.Review.Agent), "reviewer_model": readName(&s.Review.Model), "reviewer_effort": readName(&s.Review.Effort),
		"copy": readPatterns(&s.Copy, `[".env", "config/*.local"], below the repository's root`), "keep_env": readPatterns(&s.KeepEnv, `["NPM_TOKEN"]`),
		"timeout": func(value any) error { return readDuration(value, &s.Timeout) },
		"mode": func(value any) error {
			mode, _ := value.(string)
			if s.Mode = deck.Access(mode); s.Mode == deck.ReadAccess || mode == "" || !slices.Contains(s.Mode.Values(), s.Mode) {
				return errors.New("use ask, edits or yolo")
			}
			return nil
		},
		"pr": func(value any) error {
			if s.PR = value == true; !s.PR && value != false {
				return errors.New("use true or false, without quotes")
			}
			return nil
		},
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if readers[key] == nil {
			return s, under(key, fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(slices.Sorted(maps.Keys(readers)), ", ")))
		}
		if err := readers[key](fields[key]); err != nil {
			return s, under(key, fmt.Errorf("%s is %q; %w", key, deck.Line(fmt.Sprint(fields[key]), deck.NameLimit), err))
		}
	}
	return s, nil
}

func readCommand(into *string) func(any) error {
	return func(value any) error {
		text, isText := value.(string)
		if !isText || len(text) > maxCommandBytes || strings.ContainsRune(text, 0) {
			return errors.New("use one shell command in quotes, of at most 2 KiB")
		}
		// A command of several lines has the line ends of the file.
		*into = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
		return nil
	}
}

func readName(into *string) func(any) error {
	return func(value any) error {
		name, isText := value.(string)
		if *into = name; !isText || name != deck.Line(name, deck.NameLimit) || strings.HasPrefix(name, "-") {
			return errors.New("use a name in quotes")
		}
		return nil
	}
}

func readPatterns(into *[]string, example string) func(any) error {
	return func(value any) error {
		entries, good := value.([]any)
		*into = nil
		for _, entry := range entries {
			pattern, _ := entry.(string)
			_, malformed := path.Match(pattern, "")
			*into, good = append(*into, pattern), good && malformed == nil && filepath.IsLocal(pattern) && !strings.HasPrefix(pattern, "~")
		}
		if !good {
			return errors.New("use a list such as " + example)
		}
		return nil
	}
}

func readDuration(value any, into *time.Duration) (err error) {
	text, _ := value.(string)
	if *into, err = time.ParseDuration(text); err != nil || *into <= 0 {
		return errors.New(`use a duration such as "90s" or "20m"`)
	}
	return nil
}

// Repos reads the settings for repositories as the file has them at each call.
type Repos struct {
	Paths paths.Paths
	// Agents are those that a table may name.
	Agents []string

	mu    sync.Mutex
	text  string
	tasks *Tasks // as text has them
}

func (r *Repos) load(text string) (*Tasks, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tasks == nil || text != r.text {
		config := Config{Paths: r.Paths}
		if _, err := parse(text, settings(), &config); err != nil {
			return nil, err
		}
		r.text, r.tasks = text, &config.Tasks
	}
	return r.tasks, nil
}

// Settings returns those of the repository at a root. Without one, it leaves out all that presumes a checkout.
func (r *Repos) Settings(root string) (deck.RepoSettings, error) {
	text, err := readFile(r.Paths)
	if err != nil {
		return deck.RepoSettings{}, deck.Errorf(deck.Invalid, "%v", err)
	}
	found, err := r.find(text, root)
	if err != nil {
		return deck.RepoSettings{}, deck.Errorf(deck.Invalid, "%s: %v", r.Paths.ConfigFile(), withLine(text, err))
	}
	if root == "" {
		return deck.RepoSettings{Timeout: found.Timeout, KeepEnv: found.KeepEnv, Mode: found.Mode, Worker: found.Worker}, nil
	}
	return found.RepoSettings, nil
}

func (r *Repos) find(text, root string) (repo, error) {
	tasks, err := r.load(text)
	if err != nil {
		return repo{}, err
	}
	found := repo{key: tasksKey, table: "[tasks]", RepoSettings: tasks.defaults}
	wanted, _ := os.Stat(root) // No table matches a folder that is gone.
	for _, other := range tasks.repos {
		if info, _ := os.Stat(other.path); !os.SameFile(info, wanted) {
			continue
		}
		if found.path != "" {
			return found, under(other.key, fmt.Errorf("%s and %s are one folder; join them", found.table, other.table))
		}
		found = other
	}
	switch known := append([]string{""}, r.Agents...); {
	case !slices.Contains(append(known, deck.AutoAgent), found.Worker.Agent):
		err = under(found.key+".agent", fmt.Errorf("%s: agent is %q; use %s or auto", found.table, found.Worker.Agent, strings.Join(r.Agents, ", ")))
	case !slices.Contains(append(known, deck.OtherAgent), found.Review.Agent):
		err = under(found.key+".reviewer", fmt.Errorf("%s: reviewer is %q; use %s or other", found.table, found.Review.Agent, strings.Join(r.Agents, ", ")))
	}
	return found, err
}

// Folders lists the repositories that have a table and exist.
func (r *Repos) Folders() (folders []string) {
	text, _ := readFile(r.Paths) // What cannot be read has no tables.
	tasks, err := r.load(text)
	if err != nil {
		return nil // Adding a task reports it.
	}
	for _, known := range tasks.repos {
		if folder, err := filepath.EvalSymlinks(known.path); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}
