package main

import (
	"go/build"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A name such as readers_android_test.go is a build constraint, which drops the file without a word.
func TestNoFileIsNamedForASystemThatIsNeverBuilt(t *testing.T) {
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || entry.Name() == "test-results"):
			return fs.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		if !slices.ContainsFunc([]string{"linux/amd64", "linux/arm64", "darwin/arm64", "windows/amd64"}, func(platform string) bool {
			byName := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
			byName.GOOS, byName.GOARCH, _ = strings.Cut(platform, "/")
			built, _ := byName.MatchFile("", entry.Name())
			return built
		}) {
			t.Errorf("%s is built for none of deckd's systems", path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
