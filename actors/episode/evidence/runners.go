package evidence

import (
	"path"
	"slices"
	"strings"

	"deckd/actors/danger"
)

// scope is what a run of tests, or a build, takes in.
type scope struct {
	build bool
	// family is the ecosystem, or empty for a script that could run any.
	family string
	// indirect means that a project's script stands between the runner and the exit code.
	indirect bool
	targets  []string // files and folders
	filters  []string // names that choose tests
	omits    []string // and those that leave some out
	// picked means that single tests were chosen or left out, and aimed that the command names its targets.
	picked, aimed bool
}

// runner describes a program that runs tests.
type runner struct {
	family string
	// verbs and builds are its subcommands that test and build. Without verbs it always tests.
	verbs, builds string
	indirect      bool
}

func runnerOf(name string) (r runner, known bool) {
	switch name {
	case "go", "richgo":
		return runner{family: "go", verbs: "test", builds: "build vet"}, true
	case "gotestsum", "ginkgo":
		return runner{family: "go"}, true
	case "pytest", "py.test", "unittest", "nose2", "nosetests", "tox", "nox", "doctest":
		return runner{family: "python"}, true
	case "manage.py", "django-admin", "hatch":
		return runner{family: "python", verbs: "test"}, true
	case "jest", "vitest", "mocha", "ava", "tap", "jasmine", "karma":
		return runner{family: "js"}, true
	case "deno", "ng", "react-scripts":
		return runner{family: "js", verbs: "test", builds: "build check"}, true
	case "playwright":
		return runner{family: "browser", verbs: "test"}, true
	case "cypress":
		return runner{family: "browser", verbs: "run"}, true
	case "cargo":
		return runner{family: "rust", verbs: "test t nextest", builds: "build check"}, true
	case "mvn", "mvnw", "gradle", "gradlew", "sbt", "lein":
		return runner{family: "jvm", verbs: "test verify check", builds: "compile build assemble package"}, true
	case "rspec":
		return runner{family: "ruby"}, true
	case "rails", "rake":
		return runner{family: "ruby", verbs: "test spec"}, true
	case "phpunit", "pest":
		return runner{family: "php"}, true
	case "artisan":
		return runner{family: "php", verbs: "test"}, true
	case "ctest", "bats", "prove", "busted":
		return runner{family: name}, true
	case "dotnet", "swift", "xcodebuild", "mix", "dart", "flutter", "zig", "bazel", "bazelisk", "meson", "stack", "cabal", "dune":
		return runner{family: name, verbs: "test runtest", builds: "build compile"}, true
	case "npm", "pnpm", "yarn", "bun", "turbo", "nx":
		return runner{family: "js", verbs: "test t", builds: "build typecheck", indirect: true}, true
	case "make", "gmake", "just", "task", "mage", "ninja", "composer", "mise", "pdm", "poe":
		return runner{verbs: "test tests check ci", builds: "build", indirect: true}, true
	}
	return r, false
}

// launchers run the command that follows their own arguments, and package danger does not unwrap them.
const launchers = "python py coverage node tsx bash sh zsh ruby php perl lua c8 nyc cross-env dotenv xvfb-run docker docker-compose podman " +
	"conda mamba micromamba pixi rye pdm hatch uv poetry mise nix direnv devbox pnpm yarn bun"

// scopeOf recognises a command that tests or builds.
func scopeOf(words []string, dir string) (s scope, found bool) {
	if len(words) == 0 || slices.ContainsFunc(words, isInquiry) {
		return s, false
	}
	name := strings.TrimRight(danger.Program(words[0]), "0123456789.")
	r, known := runnerOf(name)
	switch {
	case name == "tsc":
		return scope{build: true, family: "js", targets: []string{dir}}, true
	case oneOf(name, "node tsx") && slices.Contains(words, "--test"):
		r, known = runner{family: "js"}, true
	case !known && isTestScript(words[0]):
		s = scope{indirect: true, targets: []string{dir}, filters: operands(words[1:])}
		s.picked = len(s.filters) > 0
		if stem := strings.TrimSuffix(name, path.Ext(name)); !oneOf(stem, "test tests check run_tests run-tests runtests") {
			s.targets, s.aimed = []string{join(dir, words[0])}, true
		}
		return s, true
	}
	if known {
		if s, found = r.read(name, words[1:], dir); found {
			return s, true
		}
	}
	if !oneOf(name, launchers) {
		return s, false
	}
	const reach = 16
	for i, word := range words[1:min(len(words), reach)] {
		if oneOf(word, "install add remove pip build pull logs -c -e py_compile") && name != "nix" {
			break
		}
		inner := danger.Program(word)
		if _, runs := runnerOf(inner); runs || isTestScript("./"+word) || oneOf(inner, "tsc node python python3") {
			if !strings.Contains(word, "/") && !runs && path.Ext(word) != "" {
				return scopeOf(append([]string{"./" + word}, words[i+2:]...), dir)
			}
			return scopeOf(words[i+1:], dir)
		}
		if strings.HasSuffix(word, ".py") || strings.HasSuffix(word, ".js") || words[i] == "-m" && word != "coverage" {
			break
		}
	}
	return s, false
}

// isProjectScript reports whether a command runs something of the project's own, which may be tests under any name.
func isProjectScript(words []string) bool {
	r, _ := runnerOf(danger.Program(words[0]))
	interpreted := oneOf(strings.TrimRight(danger.Program(words[0]), "0123456789."), launchers) && len(words) > 1 && path.Ext(words[1]) != ""
	return r.indirect && !slices.Contains(words, "install") || interpreted || strings.Contains(words[0], "/") && !isAbsolute(words[0])
}

// isInquiry reports whether an option keeps tests from running.
func isInquiry(word string) bool {
	return strings.HasPrefix(word, "-") && oneOf(word, "--help -h --version --collect-only --co --list -list --listTests --no-run --dry-run -DskipTests --fixtures")
}

func isTestScript(word string) bool {
	if !strings.Contains(word, "/") {
		return false
	}
	name := path.Base(word)
	extension := path.Ext(name)
	if extension != "" && !oneOf(extension, ".sh .bash .py .js .mjs .cjs .ts .rb .php .pl .t .lua") || strings.HasSuffix(word, "/usr/bin/test") {
		return false
	}
	stem := strings.TrimSuffix(name, extension)
	if oneOf(stem, "test tests check") {
		return extension != "" || containsAny(word, "bin/", "script")
	}
	return kindOf(name) == testFile && (extension != "" || strings.HasPrefix(stem, "run"))
}

// Options that take a value, by what it means.
const (
	choosing = "-run -k -t -g -m --grep --filter --testNamePattern --test-name-pattern --tests --test -Dtest -R --example --testPathPattern -only-testing"
	omitting = "-skip --skip --deselect --ignore --ignore-glob --exclude --grep-invert --testPathIgnorePatterns --test-skip-pattern -E"
	moving   = "-C --prefix --cwd --dir --directory"
	neutral  = "-count -timeout -tags -parallel -coverprofile -covermode -cpu -bench -o -c -f -j -n -r -s -W --config --reporter --test-reporter --timeout --tb " +
		"--maxfail --workers --features --require --import --cov --cov-report --format --color --test-threads --target --rootdir -scheme -destination"
)

func (r runner) read(name string, args []string, dir string) (s scope, found bool) {
	s, found = scope{family: r.family, indirect: r.indirect}, r.verbs == ""
	var names []string
	for i := 0; i < len(args); i++ {
		word := args[i]
		option, value, joined := strings.Cut(word, "=")
		if !strings.HasPrefix(word, "-") {
			verb, variant, _ := strings.Cut(strings.Replace(word, "-", ":", 1), ":")
			switch {
			case word == "" || joined || oneOf(word, "run discover clean"):
				found = found || oneOf(word, r.verbs)
			case (!found || s.build) && oneOf(verb, r.verbs):
				if found, s.build, names = true, false, nil; !oneOf(variant, "all ci run coverage") && variant != "" {
					s.filters = append(s.filters, variant)
				}
			case !found && r.family == "jvm" && strings.HasSuffix(word, ":test"):
				found, names = true, []string{word}
			case !found && oneOf(verb, r.builds):
				found, s.build = true, true
			case found:
				names = append(names, word)
			case oneOf(word, "install add remove exec view info help") || !r.indirect && r.family != "jvm" && word[0] != '+':
				return s, false
			}
			continue
		}
		if option == "--test" && r.family == "js" { // Node's takes no value.
			continue
		}
		valued := oneOf(option, choosing) || oneOf(option, omitting) || oneOf(option, moving) || oneOf(option, neutral) || oneOf(option, "-p --package") ||
			option == "-x" && r.family == "jvm"
		if option == "-s" && name != "unittest" || option == "--cov" || option == "-r" && r.indirect {
			valued = false
		}
		if valued && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case option == "-x" && value == "test", option == "-n" && name == "make", option == "-c" && name == "go":
			return s, false
		case oneOf(option, omitting), oneOf(option, choosing) && strings.Contains(" "+value, " not "), oneOf(option, "-short --lib --doc --lf --last-failed"):
			s.omits, s.picked = append(s.omits, option+value), s.picked || value != "" && option != "-m"
		case option == "-t" && name == "unittest":
		case oneOf(option, choosing), oneOf(option, "-p --package") && r.family == "rust":
			s.filters, s.picked = append(s.filters, value), s.picked || !oneOf(option, "-p --package -m") && (option != "--filter" || !r.indirect)
		case oneOf(option, moving):
			dir = join(dir, value)
		}
	}
	s.aim(names, dir, name)
	return s, found
}

func (s *scope) aim(names []string, dir, program string) {
	for _, name := range names {
		file, test, _ := strings.Cut(name, "::")
		s.aimed = s.aimed || !oneOf(path.Clean(name), ". ... test tests spec")
		s.picked = s.picked || test != "" || s.family == "rust" || program == "unittest" && strings.Count(name, ".") > 1 && strings.HasPrefix(path.Ext(name), ".test")
		switch {
		case s.family == "":
		case s.family == "rust" || s.family == "jvm":
			s.filters = append(s.filters, name)
		case s.family == "go" && !strings.HasSuffix(name, "..."):
			s.targets = append(s.targets, join(dir, name)+onePackage)
		case oneOf(path.Clean(name), "test tests spec"): // All that there is, as a rule.
			s.targets = append(s.targets, dir)
		case program == "unittest" && !strings.HasSuffix(name, ".py"):
			s.targets = append(s.targets, join(dir, strings.ReplaceAll(name, ".", "/")))
		default:
			s.targets = append(s.targets, join(dir, strings.TrimSuffix(strings.TrimSuffix(file, "..."), ".py")))
			if test != "" {
				s.filters = append(s.filters, test[strings.LastIndexByte(test, ':')+1:])
			}
		}
	}
	if s.targets == nil && program == "go" {
		s.targets = []string{dir + onePackage}
	} else if s.targets == nil {
		s.targets = []string{dir}
	}
}

// onePackage ends the target of a Go package without those below it.
const onePackage = "/."

func (s *scope) akin(other *scope) bool {
	return s.build == other.build && (s.family == other.family || s.family == "" || other.family == "")
}

// covers reports whether a run takes in all that another did.
func (s *scope) covers(other *scope) bool {
	if other.build && !s.build { // Tests that pass have been built.
		built := *s
		built.build, built.filters, built.omits = true, nil, nil
		return s.family != "js" && built.covers(other)
	}
	return s.akin(other) &&
		every(s.omits, func(omit string) bool { return slices.Contains(other.omits, omit) }) &&
		(len(s.filters) == 0 || len(other.filters) > 0 && every(other.filters, func(filter string) bool { return s.chooses(filter) })) &&
		every(other.targets, func(target string) bool {
			return slices.ContainsFunc(s.targets, func(own string) bool { return under(target, own) || own == "." })
		})
}

// chooses reports whether the filters let a test of this name through.
func (s *scope) chooses(name string) bool {
	return slices.ContainsFunc(s.filters, func(filter string) bool {
		return filter == name || slices.ContainsFunc(strings.Split(strings.ReplaceAll(filter, " or ", "|"), "|"), func(part string) bool {
			return strings.Contains(name, strings.Trim(part, "^$()*."))
		})
	})
}
