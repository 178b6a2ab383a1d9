PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PROGRAMS := . ./api/deckctl ./api/deckhook
DESK_PROGRAMS := ./api/deckkeys ./api/decktray
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
GOBUILD := CGO_ENABLED=0 go build -ldflags '-s -w -funcalign=16 -X deckd/config/build.Version=$(VERSION)'
# The menu bar of macOS takes cgo, and so Xcode's command line tools. Without them all else still builds.
BUILD_TRAY := $(GOBUILD) -o bin/ ./api/decktray
ifeq ($(shell go env GOOS),darwin)
BUILD_TRAY := $(subst CGO_ENABLED=0,CGO_ENABLED=1,$(BUILD_TRAY)) || echo 'decktray was not built: it needs cgo'
endif
# SQLite is translated C, which pointer checks only slow down. With -race=false there, other packages get false reports.
RACEFLAGS := -race -gcflags=all=-dwarf=false '-gcflags=modernc.org/...=-dwarf=false -d=checkptr=0'
RACE_PACKAGES ?= ./...
FUZZTIME ?= 10s
FUZZ_FOLDERS ?= actors api config drivers
PACK := api/release/pack.sh
WEB := api/web
WEB_MODULES := $(WEB)/node_modules/.package-lock.json
WEB_PAGE := $(WEB)/dist/app/index.html
WEB_SOURCES := $(shell find $(WEB) -type f -not -path '*/node_modules/*' -not -path '$(WEB)/dist/*' -not -path '$(WEB)/test*') actors/critter/critters.json

.PHONY: build install uninstall run demo test race fuzz lint cross bench chaos soak proof dist plugins generate clean

build: $(WEB_PAGE)
	$(GOBUILD) -o bin/ $(PROGRAMS)
	$(BUILD_TRAY)

$(WEB_MODULES): $(WEB)/package-lock.json
	cd $(WEB) && npm ci --no-audit --no-fund

$(WEB_PAGE): $(WEB_MODULES) $(WEB_SOURCES)
	cd $(WEB) && npm run --silent build

install: build
	rm -rf .cache/install && CGO_ENABLED=0 go run ./api/release/manual .cache/install/manual
	$(PACK) tree bin .cache/install/manual .cache/install/tree
	api/release/install.sh --prefix '$(DESTDIR)$(PREFIX)' .cache/install/tree

uninstall:
	api/release/install.sh --prefix '$(DESTDIR)$(PREFIX)' --uninstall $(if $(DESTDIR),--keep-setup)

# Declining setup, or having no agent yet, is no reason not to start.
run: build
	@bin/deckctl setup --no-service || true
	@exec bin/deckd --login

demo: build
	@home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && trap : INT TERM && \
	echo "deckctl reaches this demo as in: DECKD_HOME=$$home bin/deckctl top" && \
	DECKD_HOME="$$home" CLAUDE_CONFIG_DIR="$$home/claude" CODEX_HOME="$$home/codex" GEMINI_CLI_HOME="$$home" XDG_DATA_HOME="$$home/data" OPENCODE_DB= \
	DECKD_DATABASE_URL= bin/deckd --listen 127.0.0.1:0 --login --sim

# Like the build, so that all share their compiled packages.
test lint cross: export CGO_ENABLED := 0

# Without the variable, each package of tests would link the programs again. The linter runs go vet.
test: build
	go build -buildvcs=false -ldflags=-s -o .cache/test-bin/ $(PROGRAMS) $(DESK_PROGRAMS) ./api/release/manual
	DECKD_TEST_BIN='$(CURDIR)/.cache/test-bin' go test -vet=off -timeout=20m $(GOTESTFLAGS) ./...
	cd $(WEB) && npm test

# By default the race detector delays every exit by a second.
race: $(WEB_PAGE)
	go build $(RACEFLAGS) -buildvcs=false -ldflags=-s -o .cache/race-bin/ .
	CGO_ENABLED=0 go build -buildvcs=false -ldflags=-s -o .cache/race-bin/ $(filter-out .,$(PROGRAMS)) $(DESK_PROGRAMS) ./api/release/manual
	DECKD_TEST_BIN='$(CURDIR)/.cache/race-bin' GORACE=atexit_sleep_ms=0 go test -vet=off $(RACEFLAGS) $(GOTESTFLAGS) $(RACE_PACKAGES)

# Go fuzzes one target at a time. It writes a finding to the package's testdata/fuzz, where every later test run takes it as a seed.
# So the seeds have the last word: the fuzzer at times reports the end of its own time as a failure.
fuzz:
	@grep -rHo --include='*_test.go' --exclude-dir=node_modules '^func Fuzz[A-Za-z0-9_]*' $(FUZZ_FOLDERS) | sort | { failed=; \
	while IFS=': ' read -r file _ target; do echo "$$target"; \
		CGO_ENABLED=0 go test -vet=off -run='^$$' -fuzz="^$$target\$$" -fuzztime=$(FUZZTIME) $(GOTESTFLAGS) "./$${file%/*}" || \
		CGO_ENABLED=0 go test -vet=off -run="^$$target\$$" "./$${file%/*}" || failed="$$failed $$target"; \
	done; [ -z "$$failed" ] || { echo "failed:$$failed"; exit 1; }; }

# golangci-lint caches findings with their paths, so another checkout's cache would point at its files.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/lint
lint: $(WEB_MODULES) cross
	golangci-lint run
	cd $(WEB) && npm run --silent lint
	cd $(WEB) && npx eslint --max-warnings 0 --stdin --stdin-filename start.js < '$(CURDIR)/drivers/device/ulanzi/start.js'
	cd drivers/agent/opencode/plugin && PATH='$(CURDIR)/$(WEB)/node_modules/.bin':$$PATH && tsc && eslint --max-warnings 0 .

cross:
	go run ./bench/lab/typecheck darwin/arm64,windows/amd64 $(PROGRAMS) $(DESK_PROGRAMS)

bench: build
	bench/lab/install-agents
	go run ./bench/speed $(BENCHFLAGS)

# Only this deckd has the traps of supervisors/traps.go, so it stays out of bin/.
chaos:
	$(GOBUILD) -tags chaos -o .cache/chaos-bin/ $(PROGRAMS)
	CGO_ENABLED=0 go run ./bench/chaos -bin .cache/chaos-bin $(CHAOSFLAGS)

soak: build
	CGO_ENABLED=0 go run ./bench/chaos -soak 30m -pace 400ms $(CHAOSFLAGS)

proof: build
	bench/lab/install-agents
	go run ./bench/outcomes/prove $(PROOFFLAGS)

# Only releases hide the build's paths, since that compiles every package anew.
dist plugins: export GOFLAGS := $(shell go env GOFLAGS) -trimpath

dist: $(WEB_PAGE)
	rm -rf dist .cache/dist && mkdir dist
	CGO_ENABLED=0 go run ./api/release/manual .cache/dist/manual
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; programs=.cache/dist/$$os-$$arch tree=.cache/dist/deckd-$(VERSION)-$$os-$$arch; echo "$$platform"; \
		GOOS=$$os GOARCH=$$arch $(GOBUILD) -o $$programs/ $(PROGRAMS) $$([ $$os = darwin ] || echo ./api/decktray); \
		$(PACK) tree $$programs .cache/dist/manual $$tree; \
		if [ $$os = windows ]; then $(PACK) zip $$tree dist; else $(PACK) tar.gz $$tree dist; fi; \
		[ $$os != linux ] || $(PACK) deb $$tree dist '$(VERSION)' $$arch; \
	done
	$(if $(filter darwin/% windows/%,$(PLATFORMS)),$(MAKE) --no-print-directory plugins)
	$(PACK) checksums dist

# The apps of both vendors run only on macOS and Windows.
plugins:
	GOOS=windows GOARCH=amd64 $(GOBUILD) -o .cache/plugins/windows ./api/deckkeys
	GOOS=darwin GOARCH=amd64 $(GOBUILD) -o .cache/plugins/mac-amd64 ./api/deckkeys
	GOOS=darwin GOARCH=arm64 $(GOBUILD) -o .cache/plugins/mac-arm64 ./api/deckkeys
	CGO_ENABLED=0 go run ./api/deckkeys pack dist '$(VERSION)' .cache/plugins/windows .cache/plugins/mac-amd64 .cache/plugins/mac-arm64

generate:
	go run ./api/schema/gen > $(WEB)/src/api/schema.gen.ts

clean:
	rm -rf bin dist $(WEB)/dist/app
