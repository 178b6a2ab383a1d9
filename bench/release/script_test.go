package release

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/bench/lab"
)

// smallRelease packs a script as deckd, and a man page, for what does not depend on the programs.
func smallRelease(l *lab.Lab, name, deckd, page string) (archive string) {
	tree, dist := l.Path(name), l.Path(name+"-dist")
	l.WriteProgram(tree+"/bin/deckd", deckd)
	l.Write(tree+"/lib/deckd/install.sh", "")
	l.Write(tree+"/share/man/man1/"+page, "")
	l.Must(os.Mkdir(dist, 0o700))
	pack(l, "tar.gz", tree, dist)
	pack(l, "checksums", dist)
	return filepath.Join(dist, name+".tar.gz")
}

func install(l *lab.Lab, args ...string) lab.Result {
	return l.Run("/bin/sh", append([]string{filepath.Join(lab.Root(), "api/release/install.sh")}, args...)...)
}

func TestARefusedArchiveChangesNothing(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	prefix := filepath.Join(l.Dir, ".local")
	first, second := smallRelease(l, "first", "#!/bin/sh\necho one\n", "old.1"), smallRelease(l, "second", "#!/bin/sh\necho two\n", "new.1")
	foreign := smallRelease(l, "foreign", "#!/no/such/loader\n", "new.1")
	sums := filepath.Join(filepath.Dir(second), "SHA256SUMS")
	l.Write("tampered/second.tar.gz", l.Read(first)) // A sound archive, but not the listed one.
	l.Write("tampered/SHA256SUMS", l.Read(sums))
	l.Write("alone/second.tar.gz", l.Read(second))
	l.Must(os.Mkdir(prefix, 0o700))
	refuseAll := func() {
		before := contents(l, prefix)
		for why, args := range map[string][]string{
			"does not match its checksum":  {"tampered/second.tar.gz"},
			"cannot read alone/SHA256SUMS": {"alone/second.tar.gz"},
			"does not list first.tar.gz":   {"--checksums", sums, first},
			"cannot read absent.tar.gz":    {"absent.tar.gz"},
			"do not run on this":           {foreign},
		} {
			if result := install(l, args...); result.Code != 1 || !strings.Contains(result.Stderr, why) {
				t.Errorf("%q: %s, want %q", args, result, why)
			}
			if after := contents(l, prefix); !slices.Equal(after, before) {
				t.Errorf("%q changed %q to %q", args, before, after)
			}
		}
	}
	refuseAll()
	if result := install(l, first); result.Code != 0 {
		t.Fatal(result)
	}
	refuseAll()
	if version := run(l, prefix+"/bin/deckd"); version != "one\n" {
		t.Errorf("the installed deckd is %q", version)
	}

	l.Write("saved on Windows", strings.ReplaceAll(l.Read(sums), "\n", "\r\n"))
	if result := install(l, "--prefix=~/.local", "--checksums=saved on Windows", "alone/second.tar.gz"); !strings.Contains(result.Stdout, "Installed two") {
		t.Fatal(result)
	}
	if pages := contents(l, prefix+"/share/man/man1"); !slices.Equal(pages, []string{"new.1"}) {
		t.Errorf("after an upgrade the pages are %q", pages)
	}
	l.Setenv("CDPATH", l.Work)
	if result := install(l, "first"); !strings.Contains(result.Stdout, "Installed one") {
		t.Errorf("a folder, with CDPATH set: %s", result)
	}
	if result := install(l, "--uninstall", "--keep-setup"); result.Code != 0 || contents(l, prefix) != nil {
		t.Errorf("uninstalling left %q: %s", contents(l, prefix), result)
	}
}
