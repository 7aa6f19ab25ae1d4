# Tools are built into a folder of their own, so that they stay out of go.mod.
TOOLS ?= $(HOME)/.cache/tandem-tools
export PATH := $(TOOLS):$(PATH)

.PHONY: generate
generate:
	cd proto && buf generate
