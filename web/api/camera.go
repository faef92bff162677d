// Package api holds the types that the HTTP API exchanges, and a client for it.
package api

// CameraConfig describes a camera, in a request or in the configuration file.
type CameraConfig struct {
	Name string `json:"name"`
	// URL is an RTSP address to pull or the path of a file to loop. Without it the camera pushes.
	URL      string `json:"url,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	// Mode is "video", the default, or "static".
	Mode string `json:"mode,omitempty"`
	// MinFace is the smallest face to find, as a share of the picture's shorter side.
	MinFace float64 `json:"min_face,omitempty"`
	// Lookahead is in seconds, 0.5 when left out.
	Lookahead *float64 `json:"lookahead,omitempty"`
	// Attributes, on when left out, reads each face's pose, smile and eyes.
	Attributes *bool `json:"attributes,omitempty"`
	// Priority weighs this camera against the others when the cluster cannot analyse them all. It is 1 when left out.
	Priority int `json:"priority,omitempty"`
	// MaxDelay is in seconds, 5 when left out.
	MaxDelay float64 `json:"max_delay,omitempty"`
	// Tasks caps the number of executors that share this camera. Zero means all of them.
	Tasks int `json:"tasks,omitempty"`
}

// CameraChange is a PATCH of a camera.
type CameraChange struct {
	// Paused pauses or resumes the camera's topology. Video keeps playing, without boxes.
	Paused *bool `json:"paused,omitempty"`
}

// CameraState is a camera's state in a word.
type CameraState string

// The states of a camera.
const (
	// CameraWaiting is a camera that pushes and has no publisher.
	CameraWaiting    CameraState = "waiting"
	CameraConnecting CameraState = "connecting"
	CameraLive       CameraState = "live"
	// CameraFailed is tried again by itself. Its Error says what to do.
	CameraFailed CameraState = "failed"
	// CameraElsewhere lives on the appliance at its HomeURL, which has its video and figures.
	CameraElsewhere CameraState = "elsewhere"
)

// Key names one of a camera's secrets.
type Key string

// A camera's keys.
const (
	PublishKey Key = "publish"
	ViewerKey  Key = "viewer"
)

// Camera is a camera as the operator sees it.
type Camera struct {
	Name    string `json:"name"`
	Cluster string `json:"cluster"`
	// Source is "push", "pull" or "file".
	Source string `json:"source"`
	// URL has its secrets removed.
	URL    string      `json:"url,omitempty"`
	State  CameraState `json:"state"`
	Paused bool        `json:"paused"`
	// Error is why the camera is not live, or why its frames are not analysed.
	Error   string `json:"error,omitempty"`
	HomeURL string `json:"home_url,omitempty"`

	Mode      string  `json:"mode"`
	MinFace   float64 `json:"min_face,omitempty"`
	Lookahead float64 `json:"lookahead"`
	MaxDelay  float64 `json:"max_delay"`

	Codec    string  `json:"codec,omitempty"`
	Width    int     `json:"width,omitempty"`
	Height   int     `json:"height,omitempty"`
	InputFPS float64 `json:"input_fps"`
	// FPS counts frames analysed.
	FPS float64 `json:"fps"`
	// LatencyMS is the 95th percentile, over the last seconds, from a frame's arrival to its result.
	LatencyMS float64 `json:"latency_ms"`
	// DelayMS is how far viewers are behind the camera.
	DelayMS float64 `json:"delay_ms"`
	Faces   int     `json:"faces"`
	Viewers int     `json:"viewers"`

	// The totals count from when the camera started on this appliance.
	FramesReceived uint64 `json:"frames_received"`
	FramesAnalysed uint64 `json:"frames_analysed"`
	FramesSkipped  uint64 `json:"frames_skipped"`
	Replays        uint64 `json:"replays"`

	// ViewerURL is /watch/{name}#KEY.
	ViewerURL string `json:"viewer_url"`
	// WHEPURL is /whep/{name}?key=KEY.
	WHEPURL string `json:"whep_url"`
	// The next three are for cameras that push. CameraPageURL is /camera/{name}#KEY.
	CameraPageURL string `json:"camera_page_url,omitempty"`
	// WHIPURL is /whip/{name}?key=KEY.
	WHIPURL        string `json:"whip_url,omitempty"`
	RTSPPublishURL string `json:"rtsp_publish_url,omitempty"`

	Topology Topology `json:"topology"`
}

// Topology is a running topology with its rates.
type Topology struct {
	// Components come in the order that tuples flow.
	Components []Component `json:"components"`
	Edges      []Edge      `json:"edges"`
}

// Component is a spout or a bolt, summed over its tasks.
type Component struct {
	Name     string `json:"name"`
	Tasks    int    `json:"tasks"`
	Failures uint64 `json:"failures"`
}

// Edge is one component's subscription to another.
type Edge struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Grouping string `json:"grouping"`
	// Rate is in tuples per second.
	Rate float64 `json:"rate"`
}
