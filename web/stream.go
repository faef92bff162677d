package web

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/chunk"
	"github.com/mobilestorm/mobilestorm/codec/play"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// heartbeat lets a page tell a camera that is off from an appliance that has gone.
const heartbeat = time.Second

// streamHeader describes one message of a stream. web/ui/src/media/messages.ts reads it.
type streamHeader struct {
	// Kind is "key", "delta", "sound" or "heartbeat".
	Kind string `json:"kind"`
	// Due is when to decode it and Show when to show it, in milliseconds from the start of the stream.
	Due  float64 `json:"due"`
	Show float64 `json:"show"`
	// Codec and Description configure a VideoDecoder, and come with each key unit.
	Codec       string `json:"codec,omitempty"`
	Description []byte `json:"description,omitempty"`
	play.Caption
}

// stream sends video for WebCodecs, which plays much that WebRTC does not, and needs no other port.
func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	viewing, err := s.admitToStream(r)
	if err != nil {
		writeError(w, err)
		return
	}
	sendStream(w, r, viewing, time.Now())
}

// sendStream runs a viewing until it or the request ends. The messages' times count from start.
func sendStream(w http.ResponseWriter, r *http.Request, viewing play.Viewing, start time.Time) {
	out, wanted := startFeed(w, r, "application/octet-stream")
	if !wanted {
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	cues := make(chan play.Cue)
	go func() {
		defer cancel()
		_ = viewing(ctx, func(cue play.Cue) { // The page connects again, whatever the reason.
			select {
			case cues <- cue:
			case <-ctx.Done():
			}
		})
	}()
	packer := streamPacker{start: start}
	for err := error(nil); err == nil; {
		select {
		case cue := <-cues:
			_, err = out.Write(packer.pack(cue))
		case <-time.After(heartbeat):
			_, err = out.Write(streamMessage(streamHeader{Kind: "heartbeat"}, nil))
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) admitToStream(r *http.Request) (play.Viewing, error) {
	key, err := cameraKey(r)
	if err != nil {
		return nil, err
	}
	wish, err := wishOf(r)
	if err != nil {
		return nil, err
	}
	name, err := streamCodec(r)
	if err != nil {
		return nil, err
	}
	return s.config.Appliance.View(param(r, "name"), key, wish, play.Player{Codec: name})
}

// streamCodec is what the page wants converted video in.
func streamCodec(r *http.Request) (string, error) {
	name := cmp.Or(r.URL.Query().Get("codec"), codec.H264)
	if name != codec.H264 && name != codec.VP8 {
		return "", api.Errorf(api.Invalid, "codec is %s or %s, not %q", codec.H264, codec.VP8, name)
	}
	return name, nil
}

type streamPacker struct {
	start  time.Time
	format codec.Format
}

func (p *streamPacker) pack(cue play.Cue) []byte {
	milliseconds := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	due, unit := cue.At.Sub(p.start), cue.Unit
	header := streamHeader{Kind: "delta", Due: milliseconds(due), Show: milliseconds(due + unit.PTS - unit.DTS)}
	switch {
	case cue.Sound != nil:
		header.Kind = "sound"
		return streamMessage(header, cue.Sound.Data)
	case unit.Key:
		p.format = *unit.Format
		// Without a codec the page asks for the video converted.
		config, _ := chunk.Configure(p.format.Codec, unit.Data)
		header.Kind, header.Codec, header.Description = "key", config.Codec, config.Description
	}
	header.Caption = cue.Caption(p.format.Orientation)
	return streamMessage(header, chunk.Pack(p.format.Codec, unit.Data, unit.Key))
}

// streamMessage is the length of the header and of the data, as 32 bits each, and then those two.
func streamMessage(header streamHeader, data []byte) []byte {
	text, _ := json.Marshal(header) // Its overlay was made by the same encoder.
	lengths := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(text))), uint32(len(data)))
	return slices.Concat(lengths, text, data)
}
