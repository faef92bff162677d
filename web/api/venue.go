package api

// Poster is what to print so that guests can join a cluster.
type Poster struct {
	// URL is for the QR code. "mobilestorm node --join" takes it too.
	URL string `json:"url"`
	// CertificateWarning is true if guests should expect one.
	CertificateWarning bool `json:"certificate_warning"`
}

// PhoneStage is how far a phone has got.
type PhoneStage string

// The stages, in order.
const (
	PhoneAwaited PhoneStage = "awaited"
	// PhoneArrived has been given the plain page.
	PhoneArrived PhoneStage = "arrived"
	// PhoneSecure has opened the test's page by HTTPS.
	PhoneSecure PhoneStage = "secure"
	// PhoneConnected has connected by WebRTC, as nodes, cameras and viewers do.
	PhoneConnected PhoneStage = "connected"
)

// PhoneTest follows the latest phone to open its URL along the way that guests will take.
type PhoneTest struct {
	ID    string     `json:"id"`
	URL   string     `json:"url"`
	Stage PhoneStage `json:"stage"`
	// Address is where the phone came from.
	Address string `json:"address"`
	// Protocol is "udp" or "tcp" once it has connected.
	Protocol string `json:"protocol"`
	// Unfit is its browser's reason why it cannot be a node, if it has one.
	Unfit string `json:"unfit"`
	// Advice has the likely causes if it gets no further, the likeliest first. After the last stage it has caveats.
	Advice []string `json:"advice"`
}

// PhoneReport is what the test's page sends.
type PhoneReport struct {
	// Offer is a WebRTC offer with a data channel, or empty from a browser without WebRTC.
	Offer string `json:"offer"`
	Unfit string `json:"unfit"`
}
