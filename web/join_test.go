package web

var _ = expectRoutes(map[string]routeCase{
	"GET /join": {status: 200},
})
