# Where the demo runs: local (Linux, needs root) or kind (needs Docker).
CLUSTER ?= local

.PHONY: help demo demo-down test lint generate bench score
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

demo: ## Watch crashlens diagnose examples/ on a throwaway cluster (CLUSTER=kind to use Docker)
	@tooling/demo up $(CLUSTER)

demo-down: ## Remove the demo's cluster
	@tooling/demo down

test: ## Run every test, including those on a throwaway cluster
	tooling/install test
	cargo test --locked --all-features
	tooling/test-cluster

lint: ## Check the Rust, shell and Go code
	tooling/install lint
	tooling/lint

generate: ## Rewrite the files that are generated from the code, such as the CRDs
	UPDATE_GENERATED=1 cargo test --lib generated

score: ## Grade the log engine on real servers' logs, and list the answers that changed (PRODUCTS=redis for one)
	tooling/score $(PRODUCTS)

bench: ## Measure memory, latency and a storm against a real API server (SCENARIOS=storm for one)
	tooling/install test
	tooling/bench $(SCENARIOS)
