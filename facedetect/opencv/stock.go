package opencv

import (
	"errors"
	"image"
	"runtime"

	"gocv.io/x/gocv"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
)

const (
	stockScore, stockOverlap, stockMostFaces = 0.6, 0.3, 500
	// patchSide is the height in pixels to which a face is shrunk for tracking, and patchReach how far it is sought.
	patchSide, patchReach = 32, 12
	// leastLikeness is the correlation under which a face is taken to have gone.
	leastLikeness = 0.4
)

// Stock finds faces with nothing but OpenCV's own parts, as the baseline that [facedetect] is measured against.
// FaceDetectorYN scans some frames, and template matching follows its faces through the others.
// It converts only the frames that it scans, and reads the others only around the faces.
type Stock struct {
	detector gocv.FaceDetectorYN
	size     image.Point
	faces    []stockFace
	// The rest is memory to reuse.
	yuv, bgr, found, window, likeness, noMask gocv.Mat
}

type stockFace struct {
	box   facedetect.Box
	patch gocv.Mat
}

// NewStock takes YuNet's file and the size, in even numbers, to which frames are shrunk for a scan.
func NewStock(yuNet []byte, size image.Point) (*Stock, error) {
	loading.Lock()
	defer loading.Unlock()
	gocv.SetNumThreads(1)
	for _, backend := range []gocv.NetBackendType{gocv.NetBackendOpenVINO, gocv.NetBackendOpenCV} {
		gocv.ClearLastException()
		detector := gocv.NewFaceDetectorYNFromBytesWithParams("onnx", yuNet, nil, size, stockScore, stockOverlap, stockMostFaces, int(backend), 0)
		if detector == (gocv.FaceDetectorYN{}) {
			continue
		}
		s := &Stock{
			detector: detector, size: size,
			yuv: gocv.Zeros(size.Y*3/2, size.X, gocv.MatTypeCV8U), bgr: gocv.Zeros(size.Y, size.X, gocv.MatTypeCV8UC3),
			found: gocv.NewMat(), window: gocv.NewMat(), likeness: gocv.NewMat(), noMask: gocv.NewMat(),
		}
		// The first run compiles the network. A failure looks like an empty room, but for the exception.
		if detector.Detect(s.bgr, &s.found); gocv.LastExceptionError() == nil {
			return s, nil
		}
		s.Close()
	}
	return nil, errors.Join(errors.New("OpenCV's FaceDetectorYN cannot run this model"), gocv.LastExceptionError())
}

// Scan finds the faces of an upright frame afresh.
func (s *Stock) Scan(frame *codec.Frame) ([]facedetect.Box, error) {
	s.forget()
	yuv, err := s.yuv.DataPtrUint8()
	if err != nil {
		return nil, err
	}
	for i, plane := range []codec.Plane{frame.Y, frame.U, frame.V} {
		size := s.size.Div(min(i+1, 2))
		if err := shrink(plane, image.Rect(0, 0, plane.Width, plane.Height), size, &s.window); err != nil {
			return nil, err
		}
		pixels, _ := s.window.DataPtrUint8() // What Resize made is continuous.
		yuv = yuv[copy(yuv, pixels):]
	}
	if err := gocv.CvtColor(s.yuv, &s.bgr, gocv.ColorYUVToBGRIYUV); err != nil {
		return nil, err
	}
	_ = s.found.Close() // Detect leaves it as it is when there are no faces.
	s.found = gocv.NewMat()
	s.detector.Detect(s.bgr, &s.found)
	scale := [2]float32{float32(frame.Y.Width) / float32(s.size.X), float32(frame.Y.Height) / float32(s.size.Y)}
	for row := range s.found.Rows() {
		face := stockFace{patch: gocv.NewMat()}
		for i := range face.box {
			face.box[i] = s.found.GetFloatAt(row, i) * scale[i%2]
		}
		s.faces = append(s.faces, face)
		if area := within(face.box, 0, frame.Y); !area.Empty() {
			err = errors.Join(err, shrink(frame.Y, area, face.shrunk(area), &face.patch))
		}
	}
	return s.boxes(), err
}

// Follow moves the last frame's faces to where they are in this one.
func (s *Stock) Follow(frame *codec.Frame) ([]facedetect.Box, error) {
	var err error
	kept := s.faces[:0]
	for _, face := range s.faces {
		seen, problem := s.follow(&face, frame.Y)
		if err = errors.Join(err, problem); seen {
			kept = append(kept, face)
		} else {
			_ = face.patch.Close()
		}
	}
	s.faces = kept
	return s.boxes(), err
}

func (s *Stock) follow(face *stockFace, luma codec.Plane) (seen bool, err error) {
	area := within(face.box, patchReach*face.box[3]/patchSide, luma)
	size := face.shrunk(area)
	if face.patch.Empty() || area.Empty() || size.X < face.patch.Cols() || size.Y < face.patch.Rows() {
		return false, nil
	}
	if err := shrink(luma, area, size, &s.window); err != nil {
		return false, err
	}
	if err := gocv.MatchTemplate(s.window, face.patch, &s.likeness, gocv.TmCcoeffNormed, s.noMask); err != nil {
		return false, err
	}
	_, best, _, at := gocv.MinMaxLoc(s.likeness)
	face.box[0] = float32(area.Min.X) + float32(at.X*area.Dx())/float32(size.X)
	face.box[1] = float32(area.Min.Y) + float32(at.Y*area.Dy())/float32(size.Y)
	return best >= leastLikeness, nil
}

// shrunk is the size of an area at the scale of the face's patch.
func (f stockFace) shrunk(area image.Rectangle) image.Point {
	scale := patchSide / f.box[3]
	return image.Pt(max(int(float32(area.Dx())*scale+0.5), 1), max(int(float32(area.Dy())*scale+0.5), 1))
}

// within is the part of a box and a margin around it that lies in a plane.
func within(box facedetect.Box, margin float32, plane codec.Plane) image.Rectangle {
	return image.Rect(int(box[0]-margin), int(box[1]-margin), int(box[0]+box[2]+margin), int(box[1]+box[3]+margin)).
		Intersect(image.Rect(0, 0, plane.Width, plane.Height))
}

// shrink reads the plane in place.
func shrink(plane codec.Plane, area image.Rectangle, size image.Point, to *gocv.Mat) error {
	defer runtime.KeepAlive(plane.Pix)
	whole, err := gocv.NewMatFromBytes(plane.Height, plane.Stride, gocv.MatTypeCV8U, plane.Pix)
	if err != nil {
		return err
	}
	part := whole.Region(area)
	return errors.Join(gocv.Resize(part, to, size, 0, 0, gocv.InterpolationLinear), part.Close(), whole.Close())
}

func (s *Stock) boxes() (boxes []facedetect.Box) {
	for _, face := range s.faces {
		boxes = append(boxes, face.box)
	}
	return boxes
}

func (s *Stock) forget() {
	for _, face := range s.faces {
		_ = face.patch.Close() // These never fail.
	}
	s.faces = nil
}

// Close frees the network.
func (s *Stock) Close() {
	s.forget()
	s.detector.Close()
	for _, mat := range []*gocv.Mat{&s.yuv, &s.bgr, &s.found, &s.window, &s.likeness, &s.noMask} {
		_ = mat.Close()
	}
}
