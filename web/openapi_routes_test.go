package web

import (
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// operation is what docs/openapi.json says of a route, beyond the status and credentials that [routes] has.
type operation struct {
	summary string
	// request and reply are nil, a [media], or a value of the type that is sent as JSON.
	request, reply any
	// query names the parameters, which [queryParameters] describes.
	query string
}

// media is a body that is not one JSON value. Its part, if not nil, has the type of each line or of the form.
type media struct {
	name string
	part any
}

var (
	sdp         = media{name: sdpType}
	resultLines = media{"application/x-ndjson", video.Result{}}
	anyBytes    = media{name: "application/octet-stream"}
)

type health struct {
	Status string `json:"status"`
}

// cameraAddress is the part of an [api.CameraConfig] that a test reads.
type cameraAddress struct {
	URL      string `json:"url"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

type topologyForm struct {
	Module   string `json:"module" jsonschema:"format=binary"`
	Topology string `json:"topology,omitempty"`
	Name     string `json:"name,omitempty"`
}

var operations = map[string]operation{
	"GET /healthz":              {"Check readiness", nil, health{}, ""},
	"GET /metrics":              {"Get Prometheus metrics", nil, media{name: "text/plain"}, ""},
	"GET /api/v1/status":        {"Get the status", nil, api.Status{}, ""},
	"POST /api/v1/session":      {"Sign in", signInRequest{}, nil, ""},
	"DELETE /api/v1/session":    {"Sign out", nil, nil, ""},
	"POST /api/v1/signin-links": {"Make a sign-in link", nil, api.SignInLink{}, ""},

	"GET /api/v1/clusters":                      {"List clusters", nil, []api.Cluster{}, ""},
	"POST /api/v1/clusters":                     {"Create a cluster", api.NewCluster{}, api.Cluster{}, ""},
	"GET /api/v1/clusters/{id}":                 {"Get a cluster", nil, api.Cluster{}, ""},
	"PATCH /api/v1/clusters/{id}":               {"Change a cluster", api.ClusterChange{}, api.Cluster{}, ""},
	"DELETE /api/v1/clusters/{id}":              {"Delete a cluster", nil, nil, ""},
	"GET /api/v1/clusters/{id}/activity":        {"Get recent activity", nil, api.Activity{}, ""},
	"POST /api/v1/clusters/{id}/join-link":      {"Renew the join link", nil, api.Cluster{}, ""},
	"GET /api/v1/clusters/{id}/poster":          {"Get the link to print", nil, api.Poster{}, ""},
	"PATCH /api/v1/clusters/{id}/nodes/{node}":  {"Change a node", api.NodeChange{}, api.Node{}, ""},
	"DELETE /api/v1/clusters/{id}/nodes/{node}": {"Remove a node", nil, nil, ""},
	"POST /api/v1/phone-tests":                  {"Start a phone test", nil, api.PhoneTest{}, ""},
	"GET /api/v1/phone-tests/{test}":            {"Get a phone test", nil, api.PhoneTest{}, ""},

	"POST /api/v1/clusters/{id}/cameras":     {"Add a camera", api.CameraConfig{}, api.Camera{}, ""},
	"GET /api/v1/cameras":                    {"List cameras", nil, []api.Camera{}, ""},
	"GET /api/v1/cameras/{name}":             {"Get a camera", nil, api.Camera{}, ""},
	"PATCH /api/v1/cameras/{name}":           {"Change a camera", api.CameraChange{}, api.Camera{}, ""},
	"DELETE /api/v1/cameras/{name}":          {"Remove a camera", nil, nil, ""},
	"POST /api/v1/cameras/{name}/keys/{key}": {"Renew the publish or viewer key", nil, api.Camera{}, ""},
	"GET /api/v1/cameras/{name}/results":     {"Follow live results", nil, resultLines, ""},
	"PUT /api/v1/cameras/{name}/zones":       {"Replace zones", api.Zones{}, api.Camera{}, ""},

	"POST /api/v1/onvif/cameras": {"Find ONVIF cameras", nil, []api.FoundCamera{}, ""},
	"POST /api/v1/onvif/streams": {"Find ONVIF streams", api.CameraLogin{}, []api.FoundStream{}, ""},
	"POST /api/v1/camera-tests":  {"Test a camera", cameraAddress{}, api.CameraTest{}, ""},

	"POST /whip/{name}":             {"Publish by WHIP", sdp, sdp, ""},
	"DELETE /whip/{name}/{session}": {"Stop publishing", nil, nil, ""},
	"POST /whep/{name}":             {"Watch by WHEP", sdp, sdp, "video"},
	"DELETE /whep/{name}/{session}": {"Stop watching", nil, nil, ""},
	"GET /snapshot/{name}":          {"Get a snapshot", nil, media{name: "image/jpeg"}, ""},

	"POST /api/v1/clusters/{id}/jobs": {"Submit a job", anyBytes, api.Job{}, "name deadline mode min_face lookahead attributes trusted_only"},
	"GET /api/v1/jobs":                {"List jobs", nil, []api.Job{}, ""},
	"GET /api/v1/jobs/{job}":          {"Get a job", nil, api.Job{}, ""},
	"POST /api/v1/jobs/{job}/cancel":  {"Cancel a job", nil, api.Job{}, ""},
	"DELETE /api/v1/jobs/{job}":       {"Delete a job", nil, nil, ""},
	"GET /api/v1/jobs/{job}/results":  {"Download job results", nil, resultLines, ""},

	"POST /api/v1/clusters/{id}/topologies": {"Submit a topology", media{"multipart/form-data", topologyForm{}}, api.Graph{}, ""},
	"GET /api/v1/topologies":                {"List topologies", nil, []api.Graph{}, ""},
	"GET /api/v1/topologies/{name}":         {"Get a topology", nil, api.Graph{}, ""},
	"PATCH /api/v1/topologies/{name}":       {"Change a topology", api.TopologyChange{}, api.Graph{}, ""},
	"DELETE /api/v1/topologies/{name}":      {"Kill a topology", nil, nil, ""},
	"GET /api/v1/topologies/{name}/outputs": {"Follow topology outputs", nil, media{"application/x-ndjson", api.Output{}}, "last"},

	"GET /api/v1/recorder":                   {"Get the recorder", nil, api.Recorder{}, ""},
	"PATCH /api/v1/recorder":                 {"Change the recorder", api.RecorderChange{}, api.Recorder{}, ""},
	"DELETE /api/v1/recorder/disks/{id}":     {"Forget a disk", nil, nil, ""},
	"DELETE /api/v1/recordings/{name}":       {"Delete recorded video", nil, api.Deletion{}, "from to"},
	"GET /api/v1/recordings/{name}/timeline": {"Get a timeline", nil, api.Timeline{}, "from to steps"},
	"GET /api/v1/recordings/{name}/stream":   {"Replay a recording", nil, anyBytes, "from to codec video"},
	"GET /api/v1/recordings/{name}/export":   {"Export a recording", nil, media{name: "video/mp4"}, "from to style"},

	"GET /api/v1/audience":               {"Get audience figures", nil, audience.Report{}, "from to"},
	"GET /api/v1/events":                 {"List events", nil, []audience.Event{}, ""},
	"POST /api/v1/events":                {"Create an event", audience.Plan{}, audience.Event{}, ""},
	"PATCH /api/v1/events/{id}":          {"Change an event", audience.Plan{}, audience.Event{}, ""},
	"DELETE /api/v1/events/{id}":         {"Delete an event", nil, api.EventDeletion{}, ""},
	"GET /api/v1/events/{id}/report":     {"Get a report", nil, audience.Report{}, ""},
	"GET /api/v1/events/{id}/report.csv": {"Get a report as CSV", nil, media{name: "text/csv"}, ""},

	"GET /api/v1/alerts":              {"List alerts", nil, []api.Alert{}, ""},
	"GET /api/v1/webhooks":            {"List webhooks", nil, []api.Webhook{}, ""},
	"POST /api/v1/webhooks":           {"Add a webhook", api.NewWebhook{}, api.Webhook{}, ""},
	"POST /api/v1/webhooks/{id}/test": {"Test a webhook", nil, api.Webhook{}, ""},
	"DELETE /api/v1/webhooks/{id}":    {"Remove a webhook", nil, nil, ""},
}

var queryParameters = map[string]struct{ kind, description string }{
	"from":         {"string", "The start, in RFC 3339"},
	"to":           {"string", "The end, in RFC 3339"},
	"steps":        {"integer", "How many equal parts to count faces in"},
	"style":        {"string", "How faces are shown, as in docs/recording.md"},
	"codec":        {"string", "h264 or vp8, for video that is converted"},
	"video":        {"string", "converted; for live video also rendered or unconverted"},
	"last":         {"integer", "How many of the outputs that are kept to start with"},
	"name":         {"string", "The recording's name"},
	"deadline":     {"string", "How long the job may take, such as 10m"},
	"mode":         {"string", "video or static"},
	"min_face":     {"number", "The smallest face to find, as a share of the picture's shorter side"},
	"lookahead":    {"number", "In seconds"},
	"attributes":   {"boolean", "Whether to read pose, smile and eyes"},
	"trusted_only": {"boolean", "Whether to keep the video to trusted nodes"},
}
