# Tools are built into a folder of their own, so that they stay out of go.mod.
TOOLS ?= $(HOME)/.cache/tandem-tools
export PATH := $(TOOLS):$(PATH)
# The linter's cache names files by their full paths, so checkouts cannot share one.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache$(CURDIR)

BUF_VERSION := v1.66.0
WINRES_VERSION := v0.3.3
GOTESTSUM_VERSION := v1.13.0
GOLANGCI_VERSION := v2.12.2
PROTOBUF_VERSION = $(shell go list -m -f '{{.Version}}' google.golang.org/protobuf)

# The packages that run goroutines of their own. The largest state machines have none, and would take minutes.
CONCURRENT = $(shell go list ./net/... | grep -vE '/(room|owned|swarm|route|stream|replica)$$') ./internal/player/gallery ./internal/player/feeds ./internal/player/tools ./internal/player/pilot ./internal/player/sound ./internal/player/voice ./internal/vr/headset ./internal/cli/browser/worker ./internal/lab/bots ./internal/lab/load
# What a browser runs.
BROWSER = ./internal/cli/browser
FULL = $(sort $(dir $(shell find . -name '*_full_test.go' -not -path '*/node_modules/*')))
# The full tests of these only compute, or run on virtual time, so they can share the machine.
VIRTUAL = ./internal/lab/measure/ ./internal/lab/script/ ./internal/player/echo/ ./internal/player/typeface/ ./net/client/ ./net/internal/room/ ./net/internal/virtual/
SERVERS = ./internal/dev/e2e/
NODE_MODULES = assets/page/node_modules/.package-lock.json

.PHONY: test test-all test-full test-race lint generate check-generated check-js bench dist tools

# Needs only Go.
test:
	go test ./...
	@echo "Left to 'make test-all': the real window, the browser, OpenXR, other processors under emulation,"
	@echo "sound devices, relays as real processes, and the race detector."

test-all: test-full test-race

# A stall of the machine can fail a test of a real window, browser or process, so up to three get a second try.
# The output still shows each first failure, which is worth mending.
full = gotestsum --format standard-quiet --rerun-fails=1 --rerun-fails-max-failures 3 --rerun-fails-run-root-test --packages "$(1)" -- \
	-tags full -vet=off -run '^TestFull' -timeout 20m

# A window or a browser takes the machine to itself. Relays mostly wait, so what only computes gets the time that they leave.
test-full: $(NODE_MODULES)
	$(call install,gotestsum,gotest.tools/gotestsum,$(GOTESTSUM_VERSION))
	$(call full,$(filter-out $(VIRTUAL) $(SERVERS),$(FULL))) -p 1
	nice -n 19 $(call full,$(VIRTUAL)) & virtual=$$!; $(call full,$(SERVERS)) -parallel 4; servers=$$?; wait $$virtual && exit $$servers

# With more processors, virtual time can crash the race detector itself (golang.org/issue/78156). It finds races on one too.
test-race:
	go test -race -vet=off -cpu 1 -short -timeout 20m $(CONCURRENT)

lint: tools $(NODE_MODULES)
	golangci-lint run ./...
	cd proto && buf lint
	cd assets/page && npm run --silent lint

$(NODE_MODULES): assets/page/package-lock.json
	cd assets/page && npm ci --no-audit --no-fund

generate: tools
	cd proto && buf generate

check-generated: tools
	fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && cd proto && buf generate --output "$$fresh" && \
		diff -r -x '*.proto' "$$fresh/tandem" tandem

check-js:
	GOOS=js GOARCH=wasm go vet $(BROWSER) ./internal/platform/web
	@! GOOS=js GOARCH=wasm go list -deps $(BROWSER) | grep -E '^net/http$$|^regexp$$|go-text|^crypto/tls$$|gorilla|pion|nats-io|hajimehoshi/ebiten|tandem/net/relay$$|tandem/net/internal/(node|room)$$' || \
		{ echo "A browser's packages must not import those."; exit 1; }

# Each of these needs the machine to itself. docs/figures.md explains them.
BENCH = go test -tags full -run '^$$' -timeout 20m
bench: $(NODE_MODULES)
	go run ./scene/internal/bench
	$(BENCH) -bench Draw -benchtime 15x ./render
	$(BENCH) -bench . ./net/internal/clock ./internal/format/recording ./internal/player/gallery ./internal/player/echo ./net/video
	$(BENCH) -bench . -benchtime 1x ./internal/player/voice
	$(BENCH) -bench LateJoiner -benchtime 5x ./internal/dev/e2e
	$(BENCH) -bench AutoDelay -benchtime 1x ./internal/dev/e2e
	$(BENCH) -bench Visit -benchtime 3x ./internal/cli/browser
	$(BENCH) -bench Haptics -benchtime 300x ./internal/cli/browser
	$(BENCH) -bench LossAcross -benchtime 1x ./net/internal/room
	$(BENCH) -bench Read -benchtime 1x ./scene/modelfile
	$(BENCH) -bench . -benchtime 1x ./scene/asset/... ./scene/internal/sheet
	$(BENCH) -bench AFullBoard ./scene
	$(BENCH) -bench LoadOfTryIt -benchtime 1x ./internal/app
	$(BENCH) -bench 'LastHop|SlowLink|Overlay|ModelOfTCP|File' -benchtime 1x ./internal/dev/e2e
	taskset -c 1 $(BENCH) -bench 'OneRoom|FiftyRooms|LossyRoom' -benchtime 1x ./internal/dev/e2e

# Every package, or only some: make dist TARGETS="linux/amd64 windows/amd64"
dist:
	$(call install,go-winres,github.com/tc-hib/go-winres,$(WINRES_VERSION))
	go run ./internal/dev/dist $(TARGETS)

# install NAME, PACKAGE, VERSION: builds a tool unless that version is there.
install = @$(have) || { GOBIN="$(TOOLS)" go install $(2)@$(3) && $(note); }
# fetch is install, but takes conda-forge's build where micromamba is at hand, which saves minutes.
fetch = @$(have) || { { command -v micromamba >/dev/null && \
	micromamba create -q -y -p "$(TOOLS)/$(1)-env" -c conda-forge $(1)=$(3:v%=%) && ln -sf $(1)-env/bin/$(1) "$(TOOLS)/$(1)" || \
	GOBIN="$(TOOLS)" go install $(2)@$(3); } && $(note); }
have = grep -qsx $(3) "$(TOOLS)/$(1).version"
note = echo $(3) >"$(TOOLS)/$(1).version"

tools:
	$(call fetch,buf,github.com/bufbuild/buf/cmd/buf,$(BUF_VERSION))
	$(call fetch,golangci-lint,github.com/golangci/golangci-lint/v2/cmd/golangci-lint,$(GOLANGCI_VERSION))
	$(call install,protoc-gen-go,google.golang.org/protobuf/cmd/protoc-gen-go,$(PROTOBUF_VERSION))
