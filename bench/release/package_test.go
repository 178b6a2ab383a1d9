package release

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"deckd/bench/lab"
	"deckd/config/need"
)

func TestTheDebianPackageHoldsOnlyFiles(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	dpkgDeb := need.Program(t, "dpkg-deb")
	pack(l, "deb", layOut(l), l.Work, "v1.2.0-rc1-3-gabc1234", "amd64")
	run(l, dpkgDeb, "--raw-extract", "deckd_1.2.0~rc1+3.gabc1234_amd64.deb", "root")
	root := l.Path("root")
	allowed := regexp.MustCompile(`^(DEBIAN(/control|/md5sums)?|usr|usr/bin(/deck\w+)?|usr/share(/(doc|man|bash-completion|zsh|fish)(/.*)?)?)$`)
	if others := slices.DeleteFunc(contents(l, root), allowed.MatchString); len(others) > 0 {
		t.Errorf("it also holds %q", others)
	}
	for _, file := range []string{"man/man1/deckd.1.gz", "man/man1/deckctl-task-add.1.gz", "zsh/vendor-completions/_deckctl", "doc/deckd/docs/install.md"} {
		l.Read(filepath.Join(root, "usr/share", file))
	}
	if said := run(l, root+"/usr/bin/deckctl", "version"); !strings.HasPrefix(said, "deckctl ") {
		t.Errorf("its deckctl says %q", said)
	}
}

func TestTheManualSaysWhatTheProgramsDo(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	run(l, "manual", "share")
	for shell, file := range map[string]string{
		"bash": "bash-completion/completions/deckctl", "zsh": "zsh/site-functions/_deckctl", "fish": "fish/vendor_completions.d/deckctl.fish",
	} {
		if l.Read("share/"+file) != l.Deckctl("completion", shell) {
			t.Errorf("%s is not what deckctl prints for %s", file, shell)
		}
	}
	names := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, strings.ReplaceAll(match[1], `\`, ""))
		}
		return found
	}
	paged, flags := names(`(?m)^\.BI? \\-\\-(\S+)`, l.Read("share/man/man1/deckd.1")), names(`(?m)^  -(\S+)`, l.Run("deckd", "--help").Stderr)
	if len(flags) == 0 || !slices.Equal(paged, flags) {
		t.Errorf("deckd.1 has the flags %q, and deckd %q", paged, flags)
	}
	page := l.Read("share/man/man1/deckctl-rules-add.1")
	for _, glob := range names(`(\S*\*\S*)`, l.Deckctl("rules", "add", "--help")) {
		if !strings.Contains(page, glob) {
			t.Errorf("the page has lost %s:\n%s", glob, page)
		}
	}
}
