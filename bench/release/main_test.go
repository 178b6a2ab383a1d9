package release

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"deckd/bench/lab"
)

func TestMain(m *testing.M) { lab.Main(m, "./api/release/manual") }

// run runs a program that must succeed, and returns its output.
func run(l *lab.Lab, program string, args ...string) string {
	l.T.Helper()
	result := l.Run(program, args...)
	if result.Code != 0 {
		l.T.Fatalf("%s %q: %s", program, args, result)
	}
	return result.Stdout
}

func pack(l *lab.Lab, args ...string) {
	l.T.Helper()
	run(l, filepath.Join(lab.Root(), "api/release/pack.sh"), args...)
}

// layOut does for the test's programs what `make dist` does before it packs.
func layOut(l *lab.Lab) (tree string) {
	l.T.Helper()
	l.Setenv("PACK_LEVEL", "1")
	tree = l.Path("deckd-v1.2.0-linux-amd64")
	run(l, "manual", "manual")
	pack(l, "tree", l.Bin, "manual", tree)
	return tree
}

// withoutToolchain is a folder of the system's programs, but for Go's and Node's.
func withoutToolchain(l *lab.Lab) string {
	folder, toolchain := filepath.Join(l.Dir, "system"), regexp.MustCompile(`^(go|gofmt|node|nodejs|npm|npx)$`)
	l.Must(os.Mkdir(folder, 0o700))
	for _, system := range []string{"/usr/bin", "/bin"} {
		entries, err := os.ReadDir(system)
		l.Must(err)
		for _, entry := range entries {
			if link := filepath.Join(folder, entry.Name()); !toolchain.MatchString(entry.Name()) && !l.Exists(link) {
				l.Must(os.Symlink(filepath.Join(system, entry.Name()), link))
			}
		}
	}
	return folder
}

// contents lists all that is under a folder.
func contents(l *lab.Lab, folder string) (paths []string) {
	l.Must(filepath.WalkDir(folder, func(path string, _ os.DirEntry, err error) error {
		if path != folder {
			paths = append(paths, path[len(folder)+1:])
		}
		return err
	}))
	return paths
}
