package cli

import (
	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/child"
	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/codec/ffmpeg"
	"github.com/mobilestorm/mobilestorm/pipeline/render"
)

// renderCommands are the children that decode and encode for viewers.
func renderCommands() []*cobra.Command {
	return []*cobra.Command{
		{Use: child.RenderCommand, Run: func(*cobra.Command, []string) { child.ServeRender(nativeRenderer) }},
		{Use: child.OpusCommand, Run: func(*cobra.Command, []string) { child.ServeOpus(new(ffmpeg.OpusConverter).Convert) }},
	}
}

func nativeRenderer(options render.Options, deliver func(codec.AccessUnit) error) *render.Renderer {
	return render.New(options, ffmpeg.NewViewingDecoder, ffmpeg.NewEncoder(options.Encoding), deliver)
}
