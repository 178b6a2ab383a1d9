// Typecheck checks that packages and their imports would compile for other platforms, without generating code.
//
//	typecheck darwin/arm64,windows/amd64 PACKAGE...
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: typecheck OS/ARCH[,OS/ARCH...] PACKAGE...")
	}
	var group errgroup.Group
	for platform := range strings.SplitSeq(os.Args[1], ",") {
		group.Go(func() error {
			if err := checkPlatform(platform, os.Args[2:]); err != nil {
				return fmt.Errorf("%s: %w", platform, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
}

// listed is a package as `go list` describes it.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Standard        bool
}

func checkPlatform(platform string, patterns []string) error {
	system, arch, _ := strings.Cut(platform, "/")
	list := exec.Command("go", append([]string{"list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,Standard"}, patterns...)...)
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"), os.Stderr
	listing, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	c := checker{files: token.NewFileSet(), sizes: types.SizesFor("gc", arch), done: map[string]*types.Package{}}
	// Each package is listed after all that it imports.
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		c.next = listed{}
		if err := decoder.Decode(&c.next); err != nil {
			return err
		}
		if err := c.checkNext(); err != nil {
			return err
		}
	}
	return nil
}

type checker struct {
	files *token.FileSet
	sizes types.Sizes
	done  map[string]*types.Package
	next  listed
}

func (c *checker) checkNext() error {
	var parsed []*ast.File
	for _, name := range c.next.GoFiles {
		file, err := parser.ParseFile(c.files, filepath.Join(c.next.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		parsed = append(parsed, file)
	}
	var faults []error
	config := types.Config{Importer: c, Sizes: c.sizes, IgnoreFuncBodies: c.next.Standard, Error: func(err error) { faults = append(faults, err) }}
	c.done[c.next.ImportPath], _ = config.Check(c.next.ImportPath, c.files, parsed, nil)
	return errors.Join(faults...)
}

// Import serves the imports of the package that is being checked.
func (c *checker) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if vendored, ok := c.next.ImportMap[path]; ok {
		path = vendored
	}
	return c.done[path], nil
}
