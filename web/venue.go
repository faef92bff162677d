package web

import (
	"context"
	"net/http"
	"net/netip"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// PhoneTestPath and a test's id make the path of its page. The plain page sees the id, and so counts as an arrival.
const PhoneTestPath = "/check/"

// Venue helps the operator to get guests' phones in.
type Venue interface {
	Poster(cluster string) (api.Poster, error)
	StartPhoneTest() api.PhoneTest
	PhoneTest(id string) (api.PhoneTest, error)
	// PhoneArrived notes that a phone asked for the plain page. It ignores an unknown test.
	PhoneArrived(id string, from netip.Addr)
	// PhoneReported returns the answer to the report's offer. A test's id allows that and nothing else.
	PhoneReported(ctx context.Context, id string, from netip.Addr, report api.PhoneReport) (answer string, err error)
}

func routeVenue(r chi.Router, venue Venue) {
	r.Get("/api/v1/clusters/{id}/poster", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return venue.Poster(param(r, "id"))
	}))
	r.Post("/api/v1/phone-tests", endpoint(http.StatusCreated, func(*http.Request) (any, error) {
		return venue.StartPhoneTest(), nil
	}))
	r.Get("/api/v1/phone-tests/{test}", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return venue.PhoneTest(param(r, "test"))
	}))
}

// routePhoneTest adds the phone's side of a test.
func (s *Server) routePhoneTest(r chi.Router) {
	r.Get(PhoneTestPath+"{test}", s.page("check.html"))
	r.Post(PhoneTestPath+"{test}", jsonEndpoint(http.StatusOK, func(r *http.Request, report api.PhoneReport) (any, error) {
		answer, err := s.config.Appliance.PhoneReported(r.Context(), param(r, "test"), peerAddress(r), report)
		return map[string]string{"answer": answer}, err
	}))
}
