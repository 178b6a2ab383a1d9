package lab

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// binVariable names a folder of built programs, to test those in place of a fresh build.
const binVariable = "DECKD_TEST_BIN"

// Main is the body of a TestMain. It builds the programs once, then runs the tests in a
// loopback-only network where the system offers one. more are further programs, which `make test` must build too.
func Main(m *testing.M, more ...string) { os.Exit(run(m, more)) }

func run(m *testing.M, more []string) int {
	if os.Getenv(binVariable) == "" {
		bin, err := os.MkdirTemp("", "deckd-bin")
		if err == nil {
			defer os.RemoveAll(bin)
			err = build(bin, more)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
	}
	if code, ran := RunIsolated("-test.list=^$"); ran {
		return code
	}
	return m.Run()
}

func build(bin string, more []string) error {
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", bin + "/"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	command := exec.Command("go", slices.Concat(args, []string{".", "./api/deckctl", "./api/deckhook"}, more)...)
	command.Dir = Root()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("build the programs: %w\n%s", err, output)
	}
	return os.Setenv(binVariable, bin)
}

// Root is the top of the checkout.
var Root = sync.OnceValue(func() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
})

// dependOnSources lists every source folder. go test notes the listings, and so drops a cached
// pass when the programs change, though the test imports none of them.
var dependOnSources = sync.OnceValue(func() error {
	return filepath.WalkDir(Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || entry.Name() == "test-results") {
			return fs.SkipDir
		}
		return err
	})
})
