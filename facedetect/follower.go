package facedetect

const (
	// patchSpan is the side of the square that is followed, in face sizes.
	patchSpan = 1.4
	// momentum is the share of its last move that a face is expected to repeat.
	momentum = 0.7
	// A match is in doubt from shakyMismatch, and no longer the face from lostMismatch. Both are
	// differences, as shares of the patch's contrast.
	shakyMismatch, lostMismatch = 0.7, 1.2
)

// follower carries a box from one frame to the next by the look of the luma under it.
type follower struct {
	box    Box
	dx, dy float32
	patch  patch
	// shaky says that some match was in doubt.
	shaky bool
}

// place puts the follower on a face and learns its look.
func (f *follower) place(pic *picture, box Box) {
	f.box = box
	pic.y.grid(f.patch[:], patchSide, box.square(patchSpan))
}

// step moves to the best match in the next picture, and reports whether that is still the face.
func (f *follower) step(pic *picture) bool {
	expected := f.box.moved(f.dx*momentum, f.dy*momentum)
	region := expected.square(patchSpan * windowSide / patchSide)
	var w window
	pic.y.grid(w[:], windowSide, region)

	right, down, mismatch := w.find(f.patch)
	cell := region[2] / windowSide
	found := expected.moved(right*cell, down*cell)
	if mismatch > lostMismatch || !found.inPicture(pic.bounds()) {
		return false
	}
	f.dx, f.dy = found[0]-f.box[0], found[1]-f.box[1]
	f.shaky = f.shaky || mismatch > shakyMismatch
	f.place(pic, found)
	return true
}
