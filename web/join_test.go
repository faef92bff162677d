package web

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/andybalholm/brotli"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

var _ = expectRoutes(map[string]routeCase{
	"GET /join": {status: 200},
	// Everyone may ask, and the test's build has no kit.
	"GET /join/kit/{file}": {status: 404},
	"POST /join/link":      {who{"join invitation"}, "offer", 200, "link"},
})

func (f *fakeAppliance) Link(_ context.Context, request LinkRequest) (string, error) {
	if request.Token != "invitation" {
		return "", api.Errorf(api.Unauthorized, "wrong token")
	}
	return request.Offer + " from " + request.From.String() + " for " + request.Appliance, f.record("link")
}

func TestAnOfferIsPassedOnWithItsSenderAndDestination(t *testing.T) {
	reply := send(newServer(&fakeAppliance{}, operatorToken), "POST https://localhost/join/link?appliance=other:8443", "offer",
		bearer("invitation"), from("192.0.2.7:50000"))
	require.Equal(t, "offer from 192.0.2.7 for other:8443", reply.Body.String())
}

func TestTheKitIsCompressedForThoseWhoCanReadIt(t *testing.T) {
	var packed bytes.Buffer
	writer := brotli.NewWriter(&packed)
	_, err := writer.Write([]byte("program"))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	s := newServer(&fakeAppliance{}, operatorToken)
	s.config.UI = fstest.MapFS{"kit/program-1.br": {Data: packed.Bytes()}, "outside.br": {}}

	reply := send(s, "GET /join/kit/program-1", "", header("Accept-Encoding", "gzip, br"))
	require.Equal(t, "br", reply.Header().Get("Content-Encoding"))
	require.Equal(t, strconv.Itoa(packed.Len()), reply.Header().Get("Content-Length"))
	require.Equal(t, packed.Bytes(), reply.Body.Bytes())

	reply = send(s, "GET /join/kit/program-1", "", header("Accept-Encoding", "gzip"))
	require.Empty(t, reply.Header().Get("Content-Encoding"))
	require.Equal(t, "program", reply.Body.String())

	require.Equal(t, http.StatusNotFound, send(s, "GET /join/kit/..%2Foutside", "").Code)
}
