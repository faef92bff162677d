package hardware

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// The names that --decoder takes.
const (
	Auto       = "auto"
	NoHardware = "software"

	MediaCodec   = "mediacodec"
	NVDEC        = "nvdec"
	V4L2         = "v4l2"
	VAAPI        = "vaapi"
	VideoToolbox = "videotoolbox"
)

// Backends lists the kinds of hardware.
func Backends() []string { return []string{MediaCodec, NVDEC, V4L2, VAAPI, VideoToolbox} }

// ParseName reads a decoder's name as someone typed it.
func ParseName(typed string) (string, error) {
	names := append([]string{Auto, NoHardware}, Backends()...)
	if name := strings.ToLower(strings.TrimSpace(typed)); slices.Contains(names, name) {
		return name, nil
	}
	return "", fmt.Errorf("it must be one of %s", strings.Join(names, ", "))
}

// Present lists the backends that a machine shows a sign of, given its GOOS and its root folder.
// It loads no driver, so a machine with none pays for a few directory reads.
func Present(system string, root fs.FS) (backends []string) {
	switch system {
	case "android":
		return []string{MediaCodec}
	case "darwin":
		return []string{VideoToolbox}
	}
	matching := func(pattern string) []string {
		paths, _ := fs.Glob(root, pattern) // The patterns are well formed.
		return paths
	}
	// WSL2 has the driver but not the device file.
	if matching("dev/nvidiactl") != nil || matching("usr/lib/wsl/lib/libnvcuvid.so.1") != nil {
		backends = append(backends, NVDEC)
	}
	// Webcams are video devices too. Decoders have names such as bcm2835-codec-decode and s5p-mfc-dec.
	if slices.ContainsFunc(matching("sys/class/video4linux/*/name"), func(path string) bool {
		name, _ := fs.ReadFile(root, path) // Then it is not ours to use.
		return strings.Contains(strings.ToLower(string(name)), "dec")
	}) {
		backends = append(backends, V4L2)
	}
	if matching("dev/dri/renderD*") != nil {
		backends = append(backends, VAAPI)
	}
	return backends
}
