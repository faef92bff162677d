package web

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/mobilestorm/mobilestorm/codec/play"
)

var _ = expectRoutes(map[string]routeCase{
	"POST /whip/{name}":              {publishers, "offer", 201, "publish door"},
	"POST /whep/{name}":              {viewers, "offer", 201, "watch door"},
	"GET /stream/{name}":             {viewers, "", 200, "stream h264 of door"},
	"GET /snapshot/{name}":           {viewers, "", 200, "photograph door"},
	"DELETE /whip/{name}/{session}":  {status: 200, calls: "hang up"},
	"DELETE /whep/{name}/{session}":  {status: 200, calls: "hang up"},
	"OPTIONS /whip/{name}":           {status: 200},
	"OPTIONS /whep/{name}":           {status: 200},
	"OPTIONS /whip/{name}/{session}": {status: 200},
	"OPTIONS /whep/{name}/{session}": {status: 200},
	"GET /whip/{name}":               {status: 204},
	"GET /whep/{name}":               {status: 204},
	"GET /whip/{name}/{session}":     {status: 204},
	"GET /whep/{name}/{session}":     {status: 204},
})

func (f *fakeAppliance) View(camera, key string, _ play.Wish, player play.Player) (play.Viewing, error) {
	_, err := f.open("stream "+player.Codec+" of", camera, "", key == viewerKey)
	return func(context.Context, func(play.Cue)) error { return nil }, err
}

func (f *fakeAppliance) Snapshot(_ context.Context, camera, key string) ([]byte, error) {
	_, err := f.open("photograph", camera, "", key == viewerKey)
	return nil, err
}

func TestAViewerIsToldWhatItCannotHave(t *testing.T) {
	for line, want := range map[string]int{
		"POST /whep/door?video=unconverted": http.StatusNotAcceptable,
		"POST /whep/door?video=clear":       http.StatusBadRequest,
		"GET /stream/door?video=clear":      http.StatusBadRequest,
		"GET /stream/door?codec=mjpeg":      http.StatusBadRequest,
	} {
		reply := send(newServer(&fakeAppliance{}, operatorToken), line, "offer", bearer(viewerKey), header("Content-Type", sdpType))
		assert.Equal(t, want, reply.Code, line)
	}
}
