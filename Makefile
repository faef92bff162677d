# docs/developing.md explains these targets, and docs/install.md the variables SOURCE, MODELS and DETECTOR.
SHELL := bash
ENV := . deploy/toolchain/env.sh &&
NPM := $(ENV) npm --prefix web/ui
# The linter vets.
TEST := go test -vet=off
PACKAGES := deploy/toolchain/packages.sh
FUZZ := deploy/toolchain/fuzz.sh
FUZZTIME ?= 30s
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)

# Taken as it was typed, since a camera's password may hold a dollar sign.
override SOURCE := $(value SOURCE)
export SOURCE

.PHONY: build run test interop fuzz lint clean setup tools detector assets ui

build: setup
	@echo "==> Building bin/mobilestorm (the first build takes a few minutes)"
	@$(ENV) go build -ldflags "-X main.version=$(VERSION) -extld '$(CURDIR)/deploy/toolchain/link.sh'" -o bin/mobilestorm ./app/mobilestorm

run: build
	@if [ -n "$$SOURCE" ]; then exec bin/mobilestorm serve --source "$$SOURCE"; else exec bin/mobilestorm serve --demo; fi

# The end-to-end tests run real processes against the clock, so no other tests run beside them. They mostly wait,
# which leaves time to compile for fuzzing.
test: build
	@deploy/toolchain/test-tools.sh
	@echo "==> Testing the UI"
	@$(NPM) --silent test
	@echo "==> Testing the portable packages, with the race detector"
	@$(ENV) packages=$$($(PACKAGES) raced) && $(TEST) -race -gcflags=all=-dwarf=false $$packages
	@echo "==> Testing the packages that use FFmpeg, OpenCV, SQLite or wazero"
	@$(ENV) packages=$$($(PACKAGES) unraced) && $(TEST) $$packages
	@echo "==> Testing end to end"
	@nice -n 19 $(FUZZ) & \
	  $(ENV) packages=$$($(PACKAGES) end-to-end) && $(TEST) -count 1 -p 1 -parallel 4 -timeout 20m $$packages; \
	  status=$$?; wait; exit $$status
	@$(FUZZ) 1500ms

fuzz: setup
	@$(FUZZ) $(FUZZTIME)

# These take too long to install for every run of the tests.
interop: build
	@deploy/toolchain/test-tools.sh
	@deploy/toolchain/interop-tools.sh
	@$(ENV) go test -count 1 -tags interop -run '^TestInterop' -v ./app/e2e

lint: setup
	@echo "==> Linting Go"
	@deploy/toolchain/lint.sh ./...
	@echo "==> Linting the UI"
	@$(NPM) --silent run lint
	@$(NPM) --silent run typecheck

clean:
	rm -rf bin web/ui/node_modules assets/{demo.mp4,detector.bin,embed.go,mesh.bin,sample.h264,scene/portraits,sdk.tar,ui}

setup: assets ui

tools:
	@deploy/toolchain/tools.sh

detector: tools
	@deploy/toolchain/detector.sh

assets: detector
	@deploy/toolchain/mesh.sh
	@deploy/toolchain/footage.sh
	@deploy/toolchain/sdk.sh
	@cp assets/embed.go.in assets/embed.go

ui: assets web/ui/node_modules/.package-lock.json
	@$(NPM) --silent run build

web/ui/node_modules/.package-lock.json: web/ui/package-lock.json | tools
	@echo "==> Installing the UI's packages"
	@$(NPM) ci --no-audit --no-fund

include deploy/release/release.mk
