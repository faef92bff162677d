package openvino

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

const device = "CPU"

// These are opaque to us.
type (
	core     uintptr
	compiled uintptr
	request  uintptr
	tensor   uintptr
)

// status is zero for success.
type status int32

// ov is what we use of OpenVINO's C interface, whose headers conda-forge does not ship with OpenCV.
var ov struct {
	core core
	// identity differs wherever a compiled network might.
	identity string

	lastError   func() string
	version     func(*[2]*byte) status
	createCore  func(*core) status
	setProperty func(_ core, device, key, value string) status
	property    func(_ core, device, key string, value **byte) status

	compileFile  func(_ core, path, device string, properties uintptr, _ *compiled) status
	export       func(_ compiled, path string) status
	importBlob   func(_ core, blob []byte, length int, device string, _ *compiled) status
	freeCompiled func(compiled)

	createRequest func(compiled, *request) status
	input         func(request, *tensor) status
	output        func(_ request, name string, _ *tensor) status
	infer         func(request) status
	freeRequest   func(request)

	tensorBytes func(tensor, *int) status
	tensorData  func(tensor, **float32) status
	freeTensor  func(tensor)
}

var library = sync.OnceValues(func() (uintptr, error) {
	if runtime.GOOS != "linux" { // Apple's processors pass the arguments of ov_core_set_property in another way.
		return 0, errors.ErrUnsupported
	}
	return purego.Dlopen("libopenvino_c.so", purego.RTLD_LAZY)
})

// Installed reports whether [Load] can be used.
func Installed() bool {
	_, err := library()
	return err == nil
}

var start = sync.OnceValue(func() error {
	handle, err := library()
	if err != nil {
		return err
	}
	for name, function := range map[string]any{
		"ov_get_last_err_msg":                    &ov.lastError,
		"ov_get_openvino_version":                &ov.version,
		"ov_core_create":                         &ov.createCore,
		"ov_core_set_property":                   &ov.setProperty,
		"ov_core_get_property":                   &ov.property,
		"ov_core_compile_model_from_file":        &ov.compileFile,
		"ov_compiled_model_export_model":         &ov.export,
		"ov_core_import_model":                   &ov.importBlob,
		"ov_compiled_model_free":                 &ov.freeCompiled,
		"ov_compiled_model_create_infer_request": &ov.createRequest,
		"ov_infer_request_get_input_tensor":      &ov.input,
		"ov_infer_request_get_tensor":            &ov.output,
		"ov_infer_request_infer":                 &ov.infer,
		"ov_infer_request_free":                  &ov.freeRequest,
		"ov_tensor_get_byte_size":                &ov.tensorBytes,
		"ov_tensor_data":                         &ov.tensorData,
		"ov_tensor_free":                         &ov.freeTensor,
	} {
		purego.RegisterLibFunc(function, handle, name)
	}

	var version [2]*byte
	var processor, abilities *byte
	err = errors.Join(
		ov.createCore(&ov.core).err(),
		// An executor is one core's worth of work, on whichever core is free.
		ov.setProperty(ov.core, device, "INFERENCE_NUM_THREADS", "1").err(),
		ov.setProperty(ov.core, device, "ENABLE_CPU_PINNING", "NO").err(),
		ov.version(&version).err(),
		ov.property(ov.core, device, "FULL_DEVICE_NAME", &processor).err(),
		ov.property(ov.core, device, "OPTIMIZATION_CAPABILITIES", &abilities).err(),
	)
	ov.identity = fmt.Sprint(unix.BytePtrToString(version[0]), unix.BytePtrToString(processor), unix.BytePtrToString(abilities))
	return err
})

func (s status) err() error {
	if s == 0 {
		return nil
	}
	return fmt.Errorf("OpenVINO: %s", strings.Join(strings.Fields(ov.lastError()), " "))
}

// values views a tensor's memory, which lasts as long as its request.
func (t tensor) values(length int) ([]float32, error) {
	defer ov.freeTensor(t)
	var size int
	var data *float32
	if err := errors.Join(ov.tensorBytes(t, &size).err(), ov.tensorData(t, &data).err()); err != nil {
		return nil, err
	}
	if size != 4*length {
		return nil, fmt.Errorf("OpenVINO has %d bytes for it, and it should have %d values", size, length)
	}
	return unsafe.Slice(data, length), nil
}
