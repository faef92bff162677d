package sandbox

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

// PageSize is the unit of WebAssembly's memory.
const PageSize = 64 << 10

var errNotWasm = errors.New("it is not WebAssembly; submit a Go package, or a module built with GOOS=wasip1 GOARCH=wasm -buildmode=c-shared")

// Pack makes a module ready to ship. It writes [MaxMemory] into the module, which is the only way to have
// a browser keep to it, drops names and debugging data, and compresses the rest.
func Pack(wasm []byte) ([]byte, error) {
	// See "Binary Format: Modules" in the WebAssembly Core Specification.
	const header, customSection, memorySection = "\x00asm\x01\x00\x00\x00", 0, 5
	if len(wasm) > pipeline.MaxCode {
		return nil, fmt.Errorf("it is over the limit of %d MB", pipeline.MaxCode>>20)
	}
	sections, isWasm := bytes.CutPrefix(wasm, []byte(header))
	if !isWasm {
		return nil, errNotWasm
	}
	module := writer(header)
	for r := (&reader{rest: sections}); r.more(); {
		id, content := r.number(), r.bytes()
		if id == memorySection {
			content, r.err = limitMemory(content)
		}
		if r.err != nil {
			return nil, errors.New("it is cut short or damaged, or asks for more memory than a task may have")
		}
		if id != customSection {
			module.number(id)
			module.bytes(content)
		}
	}
	var packed bytes.Buffer
	packing := gzip.NewWriter(&packed)
	_, _ = packing.Write(module) // Close reports it.
	err := packing.Close()
	return packed.Bytes(), err
}

func limitMemory(section []byte) ([]byte, error) {
	const hasMaximum, mostPages = 1, MaxMemory / PageSize
	r := &reader{rest: section}
	memories, flags, pages := r.number(), r.number(), r.number()
	if r.err != nil || memories != 1 || flags > hasMaximum || pages > mostPages {
		return nil, errMalformed
	}
	return binary.AppendUvarint(binary.AppendUvarint([]byte{1, hasMaximum}, pages), mostPages), nil
}
