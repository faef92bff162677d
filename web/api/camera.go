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
	// Priority weighs this camera against the others when the cluster cannot analyse them all: 1, the default, to 10.
	Priority int `json:"priority,omitempty"`
	// MaxDelay is in seconds, 5 when left out.
	MaxDelay float64 `json:"max_delay,omitempty"`
	// Tasks caps the number of executors that share this camera. Zero means all of them.
	Tasks int `json:"tasks,omitempty"`
	// Dispatch is "deadline", the default, or "shuffle", which gives every executor an equal share of GOPs.
	Dispatch string `json:"dispatch,omitempty"`
	// Privacy, off when left out, blurs faces and Areas in all that is shown, and keeps the video to trusted nodes.
	Privacy *bool  `json:"privacy,omitempty"`
	Areas   []Area `json:"areas,omitzero"`
	// Sound is off when left out.
	Sound *bool `json:"sound,omitempty"`
	// Record is off when left out.
	Record *bool `json:"record,omitempty"`
}

// The ways to choose an executor for each GOP.
const (
	ByDeadline = "deadline"
	ByShuffle  = "shuffle"
)

// Area is x, y, width and height as shares of the upright picture. It is a slice so that a wrong length can be refused.
type Area []float32

// CameraChange is a PATCH of a camera. What it leaves out stays as it is.
type CameraChange struct {
	// Paused pauses or resumes the camera's topology. Video keeps playing, without boxes.
	Paused *bool `json:"paused,omitempty"`
	// The rest is as in [CameraConfig].
	Mode       *string  `json:"mode,omitempty"`
	MinFace    *float64 `json:"min_face,omitempty"`
	Lookahead  *float64 `json:"lookahead,omitempty"`
	Attributes *bool    `json:"attributes,omitempty"`
	Priority   *int     `json:"priority,omitempty"`
	MaxDelay   *float64 `json:"max_delay,omitempty"`
	Privacy    *bool    `json:"privacy,omitempty"`
	// Areas replaces them all, and an empty list removes them.
	Areas  []Area `json:"areas,omitzero"`
	Sound  *bool  `json:"sound,omitempty"`
	Record *bool  `json:"record,omitempty"`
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

	Mode       string  `json:"mode"`
	MinFace    float64 `json:"min_face,omitempty"`
	Lookahead  float64 `json:"lookahead"`
	MaxDelay   float64 `json:"max_delay"`
	Attributes bool    `json:"attributes"`
	Priority   int     `json:"priority"`
	Dispatch   string  `json:"dispatch"`
	Privacy    bool    `json:"privacy"`
	Areas      []Area  `json:"areas"`
	Sound      bool    `json:"sound"`
	Record     bool    `json:"record"`
	Zones      []Zone  `json:"zones"`
	// MinFaceInUse is lower than the default while a camera without a MinFace would miss faces. ScanCost is
	// the work of a scan at that size, as a multiple of the default's. Both are zero until there is a picture.
	MinFaceInUse float64 `json:"min_face_in_use,omitempty"`
	ScanCost     float64 `json:"scan_cost,omitempty"`
	// Trusted is what privacy mode has, or would have, to work with.
	Trusted TrustedCapacity `json:"trusted"`

	Codec    string  `json:"codec,omitempty"`
	Width    int     `json:"width,omitempty"`
	Height   int     `json:"height,omitempty"`
	InputFPS float64 `json:"input_fps"`
	Signal   Signal  `json:"signal"`
	// FPS counts frames analysed.
	FPS float64 `json:"fps"`
	// LatencyMS is the 95th percentile, over the last seconds, from a frame's arrival to its result.
	LatencyMS float64 `json:"latency_ms"`
	// DelayMS is how far viewers are behind the camera.
	DelayMS float64 `json:"delay_ms"`
	Faces   int     `json:"faces"`
	Viewers int     `json:"viewers"`
	// LowRateViewers are those of them who came when the appliance's budget was spent.
	LowRateViewers int `json:"low_rate_viewers"`
	// Renditions counts the encoders that run for the viewers.
	Renditions    int     `json:"renditions"`
	InputMbps     float64 `json:"input_mbps"`
	OutgoingMbps  float64 `json:"outgoing_mbps"`
	SoundArriving bool    `json:"sound_arriving"`

	// The totals count from when the camera started on this appliance.
	FramesReceived uint64 `json:"frames_received"`
	FramesAnalysed uint64 `json:"frames_analysed"`
	FramesSkipped  uint64 `json:"frames_skipped"`
	Replays        uint64 `json:"replays"`
	BytesSent      uint64 `json:"bytes_sent"`

	// ViewerURL is /watch/{name}#KEY.
	ViewerURL string `json:"viewer_url"`
	// WHEPURL is /whep/{name}?key=KEY.
	WHEPURL string `json:"whep_url"`
	// The next three give the rendered output, which has the boxes or the blur burned in.
	RenderedRTSPURL string `json:"rendered_rtsp_url"`
	RenderedWHEPURL string `json:"rendered_whep_url"`
	SnapshotURL     string `json:"snapshot_url"`
	// The next three are for cameras that push. CameraPageURL is /camera/{name}#KEY.
	CameraPageURL string `json:"camera_page_url,omitempty"`
	// WHIPURL is /whip/{name}?key=KEY.
	WHIPURL        string `json:"whip_url,omitempty"`
	RTSPPublishURL string `json:"rtsp_publish_url,omitempty"`

	Topology Topology `json:"topology"`
}

// TrustedCapacity describes the nodes that may analyse a camera in privacy mode.
type TrustedCapacity struct {
	Nodes int `json:"nodes"`
	// FPS is what they could analyse in privacy mode, by estimate, and null until they have been measured.
	FPS *float64 `json:"fps"`
	// Enough is false if there is reason to expect wholly blurred frames.
	Enough bool `json:"enough"`
	// Summary says all this in words, with what to do.
	Summary string `json:"summary"`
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
