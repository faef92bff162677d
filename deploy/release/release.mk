PREFIX ?= $(HOME)/.local

.PHONY: dist install

dist: build
	@deploy/release/dist.sh "$(VERSION)"

install: build
	@deploy/release/bundle.sh "$(PREFIX)"
	@echo "==> Installed $(PREFIX)/bin/mobilestorm"
