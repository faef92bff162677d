package web

import (
	"context"
	"io"
	"net/http"
	"net/netip"
	"strconv"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// Joining lets browsers in as nodes.
type Joining interface {
	// Link checks the token, and answers the offer.
	Link(ctx context.Context, request LinkRequest) (answer string, err error)
}

// LinkRequest is a browser node's offer of a data channel.
type LinkRequest struct {
	Token, Offer string
	// Appliance, if set, is the address of the site's other appliance that the offer is for.
	// The browser cannot ask it directly, having accepted only this one's certificate.
	Appliance string
	From      netip.Addr
}

func (s *Server) routeJoin(r chi.Router) {
	r.Get("/join", s.page("join.html"))
	r.Get("/join/kit/{file}", s.kitFile)
	r.Post("/join/link", func(w http.ResponseWriter, r *http.Request) {
		answer, err := s.link(r)
		if err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", sdpType)
		_, _ = io.WriteString(w, answer) // If the peer has gone, ICE ends the session.
	})
}

func (s *Server) link(r *http.Request) (answer string, err error) {
	token, ok := bearerToken(r)
	if !ok || token == "" {
		return "", api.Errorf(api.Unauthorized, "the join token is missing; send it as a Bearer token")
	}
	offer, err := readBody(r)
	if err != nil {
		return "", err
	}
	return s.config.Appliance.Link(r.Context(), LinkRequest{
		Token: token, Offer: string(offer), Appliance: r.URL.Query().Get("appliance"), From: peerAddress(r),
	})
}

// kitFile serves what a browser node downloads, which the build has compressed. The page keeps its own copy,
// because a certificate warning turns the browser's cache off.
func (s *Server) kitFile(w http.ResponseWriter, r *http.Request) {
	file, err := s.config.UI.Open("kit/" + param(r, "file") + ".br")
	if err != nil {
		notFound(w, r)
		return
	}
	defer file.Close() //nolint:errcheck // It was only read.
	w.Header().Set("Content-Type", "application/octet-stream")
	var body io.Reader = file
	if !strings.Contains(r.Header.Get("Accept-Encoding"), "br") {
		body = brotli.NewReader(file)
	} else if info, err := file.Stat(); err == nil {
		w.Header().Set("Content-Encoding", "br")
		w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	}
	_, _ = io.Copy(w, body) // A client that has gone cannot be told.
}
