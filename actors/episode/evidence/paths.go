package evidence

import (
	"path"
	"strings"
)

// Paths are kept with slashes, and relative to the episode's folder where they lie in it.

func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

func isAbsolute(file string) bool {
	return startsAny(file, "/", "~") || len(file) > 2 && file[1:3] == ":/"
}

func join(dir, file string) string {
	if file = slashed(file); isAbsolute(file) {
		return path.Clean(file)
	}
	return path.Join(dir, file)
}

// under reports whether a path is a folder or lies in it.
func under(file, folder string) bool {
	return folder == "." && !isAbsolute(file) || file == folder || strings.HasPrefix(file, folder+"/")
}

// sameFile allows for paths that start in different folders, as those of a worktree and of its repository do.
func sameFile(a, b string) bool {
	return a == b || strings.HasSuffix(a, "/"+b) || strings.HasSuffix(b, "/"+a)
}

// fileKind says what an edit to a file means for the tests.
type fileKind int

const (
	sourceFile fileKind = iota
	testFile
	proseFile  // cannot change what tests say
	litterFile // no part of the work
)

// isSetting reports whether a file says how the code is built, or how its tests are run.
func isSetting(file string) bool {
	name := path.Base(file)
	return oneOf(name, "Makefile makefile GNUmakefile justfile Taskfile.yml Rakefile CMakeLists.txt meson.build package.json deno.json pytest.ini pyproject.toml setup.cfg tox.ini "+
		"noxfile.py conftest.py sitecustomize.py Cargo.toml pom.xml composer.json .rspec .proverc .env.test check.sh verify.sh validate.sh ci.sh") ||
		startsAny(name, "jest.", "vitest.", "playwright.config", "karma.conf", ".mocharc", "phpunit.xml", "build.gradle", "tsconfig") || oneOf(path.Ext(name), ".mk .csproj")
}

func kindOf(file string) fileKind {
	name, folders := path.Base(file), "/"+path.Dir(file)+"/"
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch {
	case isAbsolute(file) && (startsAny(file, "/tmp/", "/var/", "/private/") || containsAny(folders, "/.claude/", "/.codex/", "/Temp/")),
		oneOf(extension, ".log .out .tmp .bak .orig .pyc .prof .pid .patch .diff"), oneOf(name, ".coverage .pytest_cache .cache .gocache .venv .DS_Store"),
		containsAny(folders+name+"/", "/node_modules/", "/__pycache__/", "/.git/"):
		return litterFile
	case oneOf(extension, ".md .mdx .rst .adoc"), oneOf(stem, "LICENSE README CHANGELOG NOTES TODO"), name == ".gitignore":
		return proseFile
	case containsAny(folders+name+"/", "/test/", "/tests/", "/__tests__/", "/spec/", "/e2e/", "/testdata/", "/__snapshots__/",
		"/Tests/", "/specs/", "/fixtures/", "/__fixtures__/", "/__mocks__/", "/golden/", "/testutil/", "/test_data/"),
		oneOf(extension, ".golden .expected .snap .bats .t .feature"), oneOf(stem, "test tests conftest expected testutil testutils setupTests run_tests run-tests runtests"), startsAny(stem, "test_", "test-"),
		containsAny(stem+"/", "_test/", "-test/", ".test/", ".spec/", "_spec/", "Test/", "Tests/"):
		return testFile
	}
	return sourceFile
}
