package codec

// JPEG is the codec of a snapshot, whose one unit is a whole JPEG file.
const JPEG = "mjpeg"

// Encoding says what an [Encoder] makes. The zero value is live H.264 that every browser plays.
type Encoding struct {
	// Codec is [H264], [VP8] or [JPEG]. Empty means H.264.
	Codec string
	// MaxSide caps the picture's shorter side, in pixels. Zero means 1080, or no cap for a file.
	MaxSide int
	// BitRate caps the bits a second. With zero they follow the picture.
	BitRate int
	// File gives up low latency for quality, and fits every picture into the size of the first.
	File bool
}

// Encoder turns upright frames into access units, which keep their times and their order.
// It does not keep or release the frames.
type Encoder interface {
	Encode(frame *Frame, deliver func(AccessUnit) error) error
	// Flush hands over the units still held after the last frame.
	Flush(deliver func(AccessUnit) error) error
	Close()
}
