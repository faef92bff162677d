package openvino

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mobilestorm/mobilestorm/facedetect"
)

// blobOf returns a graph as compiled for this machine, from the user's cache if it is there. OpenVINO's own cache
// is not used, because processes that start together may read each other's half-written files.
func blobOf(graph facedetect.Graph) ([]byte, error) {
	folder, err := os.UserCacheDir()
	if err != nil {
		return compile(graph)
	}
	folder = filepath.Join(folder, "mobilestorm", "networks")
	path := filepath.Join(folder, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s%s%x", ov.identity, graph.Format, sha256.Sum256(graph.Data)))))

	// A file is a blob's SHA-256 and then the blob.
	if file, _ := os.ReadFile(path); len(file) > sha256.Size && bytes.HasPrefix(file, digest(file[sha256.Size:])) {
		return file[sha256.Size:], nil
	}
	blob, err := compile(graph)
	if err == nil && os.MkdirAll(folder, 0o700) == nil {
		_ = os.WriteFile(path, append(digest(blob), blob...), 0o600) // Without it the next start is slower, and no more.
	}
	return blob, err
}

func digest(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

// compile goes through files, since OpenVINO neither reads TFLite from memory nor exports to it.
func compile(graph facedetect.Graph) ([]byte, error) {
	folder, err := os.MkdirTemp("", "mobilestorm-network-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // The system clears what is left.
	model, blob := filepath.Join(folder, "model."+graph.Format), filepath.Join(folder, "blob")
	if err := os.WriteFile(model, graph.Data, 0o600); err != nil {
		return nil, err
	}
	var network compiled
	if err := ov.compileFile(ov.core, model, device, 0, &network).err(); err != nil {
		return nil, err
	}
	defer ov.freeCompiled(network)
	if err := ov.export(network, blob).err(); err != nil {
		return nil, err
	}
	return os.ReadFile(blob)
}
