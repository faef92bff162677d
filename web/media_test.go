package web

var _ = expectRoutes(map[string]routeCase{
	"POST /whip/{name}":              {publishers, "offer", 201, "publish door"},
	"POST /whep/{name}":              {viewers, "offer", 201, "watch door"},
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
