package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const rootsKey = "projects.roots"

// Projects says where a person's projects are.
type Projects struct {
	// Roots are folders that hold a project in each of their own.
	Roots []string
	// Index gives agents a list of the projects, which they send to their provider.
	Index bool
}

func projectSettings() []setting {
	return []setting{{rootsKey, "", setRoots}, {"projects.index", "false", setIndex}}
}

// joinRoots spells the file's list as the variable has it.
func joinRoots(list []any) string {
	roots := make([]string, len(list))
	for i, root := range list {
		roots[i] = fmt.Sprint(root)
	}
	return strings.Join(roots, string(os.PathListSeparator))
}

func setRoots(c *Config, value string) error {
	for _, root := range filepath.SplitList(value) {
		if root == "~" {
			root += "/."
		}
		if !filepath.IsAbs(root) && !strings.HasPrefix(root, "~/") {
			return fmt.Errorf(`holds %q; use whole paths, as in ["~/code", "/srv/work"]`, root)
		}
		if err := setFile(c, &root, root); err != nil {
			return err
		}
		c.Projects.Roots = append(c.Projects.Roots, root)
	}
	return nil
}

func setIndex(c *Config, value string) error {
	if value == "true" && len(c.Projects.Roots) == 0 {
		return errors.New("is on without projects.roots; name the folders that hold your projects")
	}
	return choose(func(c *Config, value string) { c.Projects.Index = value == "true" }, "true", "false")(c, value)
}
