PREFIX ?= $(HOME)/.local
export DENO PREFIX

deno := sh shell/toolchain.sh deno
# Whatever a test forgets to confine lands here, not in your home.
away := HOME="$$PWD/build/home"
# PREFIX reaches the shell as a variable, so that any character may be in it. make leaves a leading ~ as it is.
xmarks := "$$(case $$PREFIX in (\~ | \~/*) printf %s "$$HOME$${PREFIX\#?}" ;; (*) printf %s "$$PREFIX" ;; esac)/bin/xmarks"

.PHONY: help build install setup uninstall install-hook uninstall-hook demo test test-clients test-build fuzz lint bench dist plugin

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/  make \1|\2/p' Makefile | awk -F'|' '{ printf "%-24s%s\n", $$1, $$2 }'

build:
	@sh shell/build.sh build/release

install: build ## install into PREFIX (default ~/.local)
	@sh build/release/install.sh "$$PREFIX"

setup: install ## install, register the hooks and edit your shell's rc file
	@$(xmarks) setup $(FLAGS)

uninstall: ## undo setup and remove the programs; your data stays
	@sh shell/install.sh --uninstall "$$PREFIX"

install-hook: install ## register only the hooks
	@$(xmarks) setup --yes --hooks-only

uninstall-hook: ## remove only the hooks
	@$(xmarks) uninstall --yes --hooks-only

dist: ## build an archive for each platform into dist/; TARGETS=… picks some
	@$(deno) run -A tools/dist.ts dist $(TARGETS)

plugin: ## regenerate the Claude Code plugin's manifests, hooks and skills
	@$(deno) run -A tools/write_plugin.ts

demo: test-build ## show the commands on sample sessions, in a temporary home
	@$(deno) run -A tools/demo.ts $(FLAGS)

test-build: build
	@mkdir -p build/home
	@$(away) PATH=/usr/bin:/bin sh build/release/install.sh build/test >/dev/null

test: test-build ## run the tests; TESTS=path picks some
	@sh shell/toolchain.sh test-tools
	@$(away) $(deno) test -A --no-check --parallel --ignore=tests/clients $(or $(TESTS),tests)

test-clients: test-build ## drive the real agent clients offline (Linux)
	@sh shell/toolchain.sh test-tools
	@sh shell/toolchain.sh clients
	@$(deno) cache --quiet tests/clients/*.ts
	@$(away) sh tests/clients/isolated.sh $(deno) test -A --no-check --parallel $(or $(TESTS),tests/clients)

fuzz: test-build ## run the fuzz tests at length; FUZZ_SEED=N repeats a run
	@sh shell/toolchain.sh test-tools
	@export FUZZ_ROUNDS="$${FUZZ_ROUNDS:-20000}" FUZZ_SEED="$${FUZZ_SEED:-$$(($$(od -An -N3 -tu4 /dev/urandom)))}"; \
	  echo "FUZZ_SEED=$$FUZZ_SEED FUZZ_ROUNDS=$$FUZZ_ROUNDS"; \
	  $(away) $(deno) test -A --no-check --parallel $(or $(TESTS),tests/fuzz)

lint: ## check formatting, lint and types
	@sh shell/toolchain.sh test-tools
	$(deno) fmt --check --quiet
	$(deno) lint --quiet
	$(deno) check --quiet xmarks.ts hooks.ts summarize.ts $(wildcard tools/*.ts)
	.toolchain/tools/bin/shellcheck .ci/run $$(git ls-files '*.sh')

bench: test-build ## time the installed commands; see docs/performance.md
	@sh shell/toolchain.sh test-tools
	@$(deno) run -A tools/bench.ts $(FLAGS)
