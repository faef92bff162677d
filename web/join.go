package web

import "github.com/go-chi/chi/v5"

// Joining lets browsers in as nodes.
type Joining any

func (s *Server) routeJoin(r chi.Router) {
	r.Get("/join", s.page("join.html"))
}
