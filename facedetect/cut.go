package facedetect

const (
	// A cut changes the mean luma by cutChange, and by cutRatio times as much as the frame before did.
	cutChange, cutRatio = 20, 2
)

// cutFinder notices when a picture has nothing to do with the one before.
type cutFinder struct {
	bounds    Box
	thumbnail thumbnail
	// change is the mean difference between the last two thumbnails, as if they were well lit.
	change float32
}

// isCut takes the next picture. The first is a cut, and so is a change of size. Otherwise the change
// must be both large and sudden, as a fast pan is not.
func (c *cutFinder) isCut(pic *picture) bool {
	before := *c
	*c = cutFinder{bounds: pic.bounds(), thumbnail: pic.thumbnail}
	if c.bounds != before.bounds {
		return true
	}
	var total int32
	for i, now := range c.thumbnail {
		total += int32(max(now, before.thumbnail[i]) - min(now, before.thumbnail[i]))
	}
	c.change = pic.gain * float32(total) / float32(len(c.thumbnail))
	return c.change > cutChange && c.change > cutRatio*before.change
}

// started reports whether there has been a picture.
func (c *cutFinder) started() bool { return c.bounds != Box{} }
