PREFIX ?= $(HOME)/.local

.PHONY: dist install bench

dist: build
	@deploy/release/dist.sh "$(VERSION)"

install: build
	@deploy/release/bundle.sh "$(PREFIX)"
	@echo "==> Installed $(PREFIX)/bin/mobilestorm"

bench: build
	@bin/mobilestorm bench --out bin/bench-results $(if $(CLIP),"$$CLIP")
