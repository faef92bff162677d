package ffmpeg

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	// maxPacketsBeforeVideo ends the search for video in formats that do not list their streams.
	maxPacketsBeforeVideo = 10000
	// durationSlack is how far a whole file may fall short of the length that it states.
	durationSlack = time.Second
	// defaultFrameTime is FFmpeg's own assumption, 25 frames a second.
	defaultFrameTime = 40 * time.Millisecond
)

var (
	errNoVideo    = errors.New("the file has no video")
	errNotMedia   = errors.New("not a video or photo that can be read: it is damaged, a playlist or another kind of file")
	errNeedsSeek  = errors.New("this video cannot be read from a pipe: give its path instead")
	errNoIndex    = errors.New("the video is cut short before its index, which an MP4 has last, so none of its frames can be read")
	errIsFolder   = errors.New("this is a folder: give a video file")
	safeExtension = regexp.MustCompile(`^\.[[:alnum:]]+$`)
	jpegStart     = []byte{0xff, 0xd8}
	// textCodecs are how FFmpeg draws text files as pictures. SVG can also pull in other files.
	textCodecs = []string{"ansi", "bintext", "idf", "svg", "xbin"}
)

// TruncatedError reports a file that ends before it should.
type TruncatedError struct {
	// At is how much of it there was. Want is the length that it states, or zero.
	At, Want time.Duration
}

func (e *TruncatedError) Error() string {
	if e.Want > e.At {
		return fmt.Sprintf("the file is cut short: it ends at %.2f s of %.2f s", e.At.Seconds(), e.Want.Seconds())
	}
	return fmt.Sprintf("the file is cut short: it ends at %.2f s", e.At.Seconds())
}

// container yields the packets of a file's first video stream. It never calls
// avformat_find_stream_info, which decodes pictures to learn what the decoder will find anyway.
type container struct {
	input      *astiav.IOContext
	demuxer    *astiav.FormatContext
	video      *astiav.Stream
	packet     *astiav.Packet
	formatName string
	seekable   bool
	// held is set while packet is the first of the video, which opening had to read.
	held bool
	// reached is the latest time covered by any stream, and torn says that the last packet was incomplete.
	reached time.Duration
	torn    bool
}

func openContainer(path string) (*container, error) {
	c, err := openDemuxer(path)
	if err != nil {
		return nil, err
	}
	if err := c.findVideo(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// openDemuxer opens a file, and reads none of its packets.
func openDemuxer(path string) (*container, error) {
	file, seekable, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // FFmpeg keeps a duplicate of the descriptor.
	descriptor := options(map[string]string{"fd": strconv.Itoa(int(file.Fd()))})
	defer descriptor.Free()
	input, err := astiav.OpenIOContext("fd:", astiav.NewIOContextFlags(astiav.IOContextFlagRead), nil, descriptor)
	if err != nil {
		return nil, err
	}
	c := &container{input: input, demuxer: astiav.AllocFormatContext(), packet: astiav.AllocPacket(), seekable: seekable}
	// FFmpeg sees only the extension, which helps it to tell formats apart, and may open nothing itself.
	name := "input" + safeExtension.FindString(filepath.Ext(path))
	sealed := options(map[string]string{"protocol_whitelist": "none"})
	defer sealed.Free()
	if !seekable {
		must(sealed.Set("frame_size", "4096", 0)) // FFmpeg would ask a pipe for the size of the photo in it.
	}
	c.demuxer.SetPb(c.input)
	if c.demuxer.OpenInput(name, nil, sealed) != nil {
		c.close()
		if hasIndexLast(bufio.NewReaderSize(io.NewSectionReader(file, 0, maxHead), maxHead)) {
			return nil, errNoIndex
		}
		return nil, errNotMedia
	}
	c.formatName = c.demuxer.InputFormat().Name()
	return c, nil
}

// openFile's errors leave it to the caller to name the path.
func openFile(path string) (file *os.File, seekable bool, err error) {
	if path == "-" {
		file = os.Stdin
	} else if file, err = os.Open(path); err != nil {
		return nil, false, errors.Unwrap(err)
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return file, true, nil
	}
	if err == nil && info.IsDir() {
		return nil, false, errors.Join(errIsFolder, file.Close())
	}
	return fromPipe(file)
}

func (c *container) findVideo() error {
	unlisted := c.demuxer.CtxFlags().Has(astiav.FormatContextCtxFlagNoHeader)
	for skipped := 0; c.firstVideo() == nil; skipped++ {
		if !unlisted || skipped == maxPacketsBeforeVideo || c.readAny() != nil {
			return errNoVideo
		}
		c.held = true
	}
	c.video = c.firstVideo()
	if slices.Contains(textCodecs, c.video.CodecParameters().CodecID().Name()) {
		return errNotMedia
	}
	c.held = c.held && c.packet.StreamIndex() == c.video.Index()
	switch _, err := c.read(); {
	case errors.Is(err, io.EOF):
		return errNoVideo
	case err != nil && !c.seekable:
		return errNeedsSeek
	case err != nil:
		return fmt.Errorf("no video to read: %w", err)
	case c.formatName == "image2" && !bytes.HasPrefix(c.packet.Data(), jpegStart):
		return errNotMedia // FFmpeg went by the extension alone.
	}
	c.held = true
	return nil
}

func (c *container) firstVideo() *astiav.Stream {
	for _, stream := range c.demuxer.Streams() {
		coverArt := stream.DispositionFlags().Has(astiav.DispositionFlagAttachedPic)
		if stream.CodecParameters().MediaType() == astiav.MediaTypeVideo && !coverArt {
			return stream
		}
	}
	return nil
}

// read returns the next packet of the video, which is valid until the next call.
func (c *container) read() (*astiav.Packet, error) {
	for !c.held {
		if err := c.readAny(); err != nil {
			if errors.Is(err, astiav.ErrEof) && !c.torn && c.reached+durationSlack >= c.duration() {
				return nil, io.EOF
			}
			return nil, &TruncatedError{At: c.reached, Want: c.duration()}
		}
		c.held = c.packet.StreamIndex() == c.video.Index()
	}
	c.held = false
	return c.packet, nil
}

// readAny reads a packet of any stream, and puts its times in nanoseconds.
func (c *container) readAny() error {
	c.packet.Unref()
	if err := c.demuxer.ReadFrame(c.packet); err != nil {
		return err
	}
	stream := c.video
	if stream == nil || stream.Index() != c.packet.StreamIndex() {
		stream = c.demuxer.Streams()[c.packet.StreamIndex()]
	}
	c.packet.RescaleTs(stream.TimeBase(), nanoseconds)
	if c.formatName == "avi" {
		c.packet.SetPts(astiav.NoPtsValue) // AVI stores none, and FFmpeg's guesses are uneven.
	}
	c.reached = max(c.reached, time.Duration(max(c.packet.Pts(), c.packet.Dts())+c.packet.Duration()))
	c.torn = c.packet.Flags().Has(astiav.PacketFlagCorrupt)
	return nil
}

func (c *container) duration() time.Duration {
	if ticks := c.video.Duration(); ticks > 0 {
		return time.Duration(max(0, astiav.RescaleQ(ticks, c.video.TimeBase(), nanoseconds)))
	}
	return time.Duration(max(0, c.demuxer.Duration())) * time.Microsecond
}

func (c *container) format() *codec.Format {
	parameters := c.video.CodecParameters()
	format := &codec.Format{
		Codec: parameters.CodecID().Name(), Extra: packExtra(parameters),
		Width: parameters.Width(), Height: parameters.Height(),
	}
	if matrix, ok := parameters.SideData().DisplayMatrix().Get(); ok {
		format.Orientation = orientationOf(matrix)
	}
	return format
}

func (c *container) close() {
	c.packet.Free()
	c.demuxer.CloseInput()
	_ = c.input.Close() // Nothing was written.
}
