package ffmpeg

import (
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/hardware"
)

// FFmpeg reaches hardware in two ways. An accelerator is given to its own decoders, which still read the
// headers. A wrapper is a decoder of its own, named for the codec with a suffix, that hands over everything.
var (
	accelerators = map[string]astiav.HardwareDeviceType{
		hardware.NVDEC:        astiav.HardwareDeviceTypeCUDA,
		hardware.VAAPI:        astiav.HardwareDeviceTypeVAAPI,
		hardware.VideoToolbox: astiav.HardwareDeviceTypeVideoToolbox,
	}
	wrappers = map[string]string{hardware.MediaCodec: "_mediacodec", hardware.V4L2: "_v4l2m2m"}

	errNotBuiltIn = errors.New("this FFmpeg was built without it")
)

// Software is FFmpeg's own decoders.
func Software() hardware.Software {
	return hardware.Software{Fast: NewDecoder, Exact: NewViewingDecoder}
}

// device lasts as long as the process.
type device struct {
	name string
	// find returns the decoder for a codec, or nil.
	find func(codecName string) *astiav.Codec
	// accelerator is nil for a wrapper.
	accelerator *astiav.HardwareDeviceContext
}

// OpenDevice loads the driver of one of [hardware.Backends], which may hang or crash the process.
func OpenDevice(backend string) (hardware.Device, error) {
	if suffix, ok := wrappers[backend]; ok {
		find := func(codecName string) *astiav.Codec { return astiav.FindDecoderByName(codecName + suffix) }
		if find(codec.H264) == nil {
			return nil, errNotBuiltIn
		}
		startBinderThreads()
		return &device{name: backend, find: find}, nil
	}
	kind, ok := accelerators[backend]
	if !ok || !accelerates(decoderFor(codec.H264), kind) {
		return nil, errNotBuiltIn
	}
	paths := []string{""}
	// FFmpeg would try only the first GPU, which on a laptop with two may be the one with no VAAPI driver.
	if nodes, _ := filepath.Glob("/dev/dri/renderD*"); backend == hardware.VAAPI && nodes != nil {
		paths = nodes
	}
	var err error
	for _, path := range paths {
		var accelerator *astiav.HardwareDeviceContext
		if accelerator, err = astiav.CreateHardwareDeviceContext(kind, path, nil, 0); err == nil {
			return &device{name: backend, find: decoderFor, accelerator: accelerator}, nil
		}
	}
	return nil, fmt.Errorf("its driver does not start: %w", err)
}

func accelerates(decoder *astiav.Codec, kind astiav.HardwareDeviceType) bool {
	for _, config := range decoder.HardwareConfigs() {
		if config.HardwareDeviceType() == kind {
			return true
		}
	}
	return false
}

func (d *device) Name() string { return d.name }

// Describe takes what cameras send, in 8-bit 4:2:0. It goes by the stream, since a file's Format may be stale or empty.
func (d *device) Describe(key codec.AccessUnit) (hardware.Stream, bool) {
	name := key.Format.Codec
	if !isH26x(name) && name != codec.VP8 || d.find(name) == nil {
		return hardware.Stream{}, false
	}
	headers := newHeaderParser(decoderFor(name).ID(), nil)
	defer headers.close()
	head := headers.parse(key.Data)
	stream := hardware.Stream{Codec: name, Width: head.width, Height: head.height, Setup: crc32.ChecksumIEEE(setsOf(key)[firstSPS])}
	return stream, isYUV420(head.pixels) && head.width > 0 && checkSize(head.width, head.height) == nil
}

func setsOf(key codec.AccessUnit) parameterSets {
	sets := parameterSets{}
	if isH26x(key.Format.Codec) {
		sets.update(key.Format.Codec == codec.H265, splitNALUnits(key.Data))
	}
	return sets
}

func (d *device) Open(stream hardware.Stream, key codec.AccessUnit) (hardware.Session, error) {
	implementation := d.find(stream.Codec)
	context := astiav.AllocCodecContext(implementation)
	context.SetThreadCount(1)
	// Wrappers set the hardware up at once, so they need the size and the parameter sets first.
	context.SetWidth(stream.Width)
	context.SetHeight(stream.Height)
	must(context.SetExtraData(setsOf(key).prepend(stream.Codec == codec.H265, nil)))
	context.SetHardwareDeviceContext(d.accelerator)
	settings := options(map[string]string{"flags": "+unaligned", "pkt_timebase": "1/1000000"})
	defer settings.Free()
	if err := context.Open(implementation, settings); err != nil {
		context.Free()
		return nil, fmt.Errorf("it refuses %s: %w", stream, err)
	}
	return newSession(context, d, stream), nil
}
