package opencv

/*
#include <stdlib.h>

// From gocv's core.h and dnn.h.
typedef struct { void **mats; int length; } Mats;
typedef struct { char **strs; int length; } CStrings;
void Net_ForwardLayers(void *net, Mats *outputs, CStrings names);
void Mats_Close(Mats outputs);
*/
import "C"

import (
	"reflect"
	"unsafe"

	"gocv.io/x/gocv"
)

// forward is gocv's Net.ForwardLayers, which as of 0.41 leaks the names and the list of outputs on
// every call: megabytes an hour at our rates. The caller closes the outputs.
func forward(net gocv.Net, names []string) []gocv.Mat {
	cNames := make([]*C.char, len(names))
	for i, name := range names {
		cNames[i] = C.CString(name)
		defer C.free(unsafe.Pointer(cNames[i]))
	}
	var list C.Mats
	handle := reflect.ValueOf(net).FieldByName("p").UnsafePointer()
	C.Net_ForwardLayers(handle, &list, C.CStrings{strs: unsafe.SliceData(cNames), length: C.int(len(cNames))})
	defer C.Mats_Close(list)

	outputs := make([]gocv.Mat, list.length)
	for i, output := range unsafe.Slice(list.mats, list.length) {
		outputs[i] = gocv.NewMatFromCMat(output)
	}
	return outputs
}
