FUNCTIONS := webhook drain-queue refresh alert api migrate
TOOLS := $(CURDIR)/.tools
GOLANGCI_LINT := $(TOOLS)/golangci-lint-v2.15.0/golangci-lint
GOVULNCHECK := $(TOOLS)/govulncheck-v1.10.0/govulncheck
ACTIONLINT := $(TOOLS)/actionlint-v1.7.12/actionlint
TAGS := lambda.norpc
# What ships is built with a Go that has no known vulnerability. The go command fetches it.
RELEASE_GO := go1.27.3
# The symbols stay (no -s), so that govulncheck sees what is really linked.
BUILD := GOTOOLCHAIN=$(RELEASE_GO) CGO_ENABLED=0 go build -trimpath -ldflags=-w -tags $(TAGS)
export PATH := $(TOOLS)/bin:$(PATH):/usr/sbin

.PHONY: run test build functions release archive lint vulnerabilities bench chaos deploy tools-test tools-lint dist/tingting n8n

# exec, so that Ctrl-C reaches the product and make waits for it.
run: dist/tingting
	@exec dist/tingting serve --sandbox

# Four packages at a time, because several of them mostly wait. make lint runs vet.
# The compiler, the linker and the race detector all spend less with fewer collections.
test: tools-test
	GOGC=400 GOMEMLIMIT=1GiB go test -tags $(TAGS) -race -vet=off -count=1 -p 4 -timeout 40m ./...

build: dist/tingting functions

# The tests set ARCH and OUT.
ARCH := arm64
OUT := .
functions:
	for f in $(FUNCTIONS); do \
		GOOS=linux GOARCH=$(ARCH) $(BUILD) -o '$(OUT)'/dist/$$f/bootstrap ./functions/$$f && chmod 755 '$(OUT)'/dist/$$f/bootstrap || exit 1; \
	done

dist/tingting:
	$(BUILD) -o '$(OUT)'/$@ ./infra/tingting

VERSION = $(patsubst v%,%,$(shell git describe --tags --always --dirty 2>/dev/null || echo unknown))
release: functions
	rm -rf dist/release
	for arch in amd64 arm64; do \
		GOOS=linux GOARCH=$$arch $(BUILD) -ldflags='-w -X main.release=$(VERSION)' -o dist/linux_$$arch/tingting ./infra/tingting && \
		$(MAKE) archive PLATFORM=linux_$$arch VERSION='$(VERSION)' || exit 1; \
	done
	cd dist/release && sha256sum *.tar.gz > checksums.txt

# An archive has no top folder, so that ./tingting works where it is unpacked. The tests set COMMAND_DIR and COMPRESS.
COMMAND_DIR = $(CURDIR)/dist/$(PLATFORM)
COMPRESS := gzip
archive:
	mkdir -p '$(OUT)'/dist/release
	tar -c -I '$(COMPRESS)' -f '$(OUT)/dist/release/tingting_$(VERSION)_$(PLATFORM).tar.gz' --owner=0 --group=0 --mode=u=rwX,go=rX \
		template.yaml README.md CHANGELOG.md docs -C '$(OUT)' $(FUNCTIONS:%=dist/%/bootstrap) -C '$(COMMAND_DIR)' tingting

deploy: build
	dist/tingting deploy

tools-test tools-lint:
	@bash .ci/tools $(@:tools-%=%)

lint: tools-lint $(GOLANGCI_LINT) $(ACTIONLINT) vulnerabilities
	go vet -tags n8n ./...
	go vet -C infra/bench ./...
	$(GOLANGCI_LINT) run ./...
	cd infra/bench && $(GOLANGCI_LINT) run ./...
	cfn-lint -r ap-southeast-1 -t template.yaml
	$(ACTIONLINT) .github/workflows/*.yml

vulnerabilities: build $(GOVULNCHECK)
	bash .ci/vulnerabilities $(GOVULNCHECK) dist/tingting $(FUNCTIONS:%=dist/%/bootstrap)

$(GOVULNCHECK):
	GOBIN=$(@D) go install golang.org/x/vuln/cmd/govulncheck@v1.10.0

$(ACTIONLINT):
	GOBIN=$(@D) go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# Runs infra/n8n in a real n8n. The first run installs about 3 GB, so CI leaves it out.
N8N_VERSION := 2.38.7
N8N := $(TOOLS)/n8n-$(N8N_VERSION)
n8n $(N8N)/installed: export PATH := $(TOOLS)/node/bin:$(N8N)/node_modules/.bin:$(PATH)

n8n: $(N8N)/installed
	GOTOOLCHAIN=$(RELEASE_GO) go test -tags n8n -count=1 -timeout 20m -v -run '$(ONLY)' ./infra/n8n

$(N8N)/installed:
	@node --version 2>/dev/null | grep -q '^v24' || micromamba create -y -q -p $(TOOLS)/node --override-channels -c conda-forge nodejs=24 \
		|| { echo 'make n8n needs Node 24, or micromamba to install it.' >&2; exit 1; }
	env npm install --prefix $(N8N) --ignore-scripts --no-audit --no-fund --loglevel=error n8n@$(N8N_VERSION)
	touch $@

# The storm of `make test`, at full size. Try another with SEED=2.
chaos:
	go test -count=1 -timeout 3h -v ./infra/test/chaos -args -deliveries 1000000 -outage 60s -seed $(or $(SEED),1)

# make bench ONLY=trips measures only the figures whose name matches. EXPLAIN=PATTERN prints the plans of some counted work.
bench:
	@go test -C infra/bench -c -o $(CURDIR)/dist/bench
	@dist/bench -test.v -only '$(ONLY)' -explain '$(EXPLAIN)'
