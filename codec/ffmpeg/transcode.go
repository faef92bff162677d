package ffmpeg

import "github.com/mobilestorm/mobilestorm/codec"

// transcode turns a file into upright Constrained Baseline H.264, which every browser shares.
func transcode(file *File, emit func(codec.AccessUnit) error) error {
	decoder, err := NewViewingDecoder(*file.format)
	if err != nil {
		return err
	}
	defer decoder.Close()
	encoder := NewEncoder(codec.Encoding{})
	defer encoder.Close()
	var upright codec.Frame
	encode := func(frame *codec.Frame) error {
		frame.CopyUpright(&upright)
		frame.Release()
		return encoder.Encode(&upright, emit)
	}
	if err := eachUnit(file, func(unit codec.AccessUnit) error { return decoder.Decode(unit, encode) }); err != nil {
		return err
	}
	return decoder.Flush(encode)
}
