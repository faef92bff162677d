package api

import (
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
)

// Zones is a PUT of all of a camera's zones.
type Zones struct {
	Zones []audience.Zone `json:"zones"`
}

// Zone is a zone as it is now.
type Zone struct {
	audience.Zone
	// Faces is null while the camera is not analysed.
	Faces *int `json:"faces"`
}

// EventDeletion is the reply to the deletion of an event.
type EventDeletion struct {
	Deletion
	// KeptFor names the events that overlap it. The video and figures of their times stay.
	KeptFor []string `json:"kept_for"`
}

// AlertKind says what an alert is about.
type AlertKind string

// The kinds of alert.
const (
	ZoneOverLimit     AlertKind = "zone_over_limit"
	CameraDown        AlertKind = "camera_down"
	ClusterOverloaded AlertKind = "cluster_overloaded"
	DiskFilling       AlertKind = "disk_filling"
	// DiskTrouble is a disk that is full, slow, missing or failing, or a recording that is not being kept.
	DiskTrouble AlertKind = "disk_trouble"
	// TestAlert is only ever sent to try a webhook.
	TestAlert AlertKind = "test"
)

// Alert is one spell of trouble.
type Alert struct {
	ID   string    `json:"id"`
	Kind AlertKind `json:"kind"`
	// Subject is a camera, CAMERA/ZONE, a cluster's id or a disk's name.
	Subject string    `json:"subject"`
	Message string    `json:"message"`
	Raised  time.Time `json:"raised"`
	// Cleared is left out while the alert is active.
	Cleared time.Time `json:"cleared,omitzero"`
}

// NewWebhook asks for alerts to be posted to a URL.
type NewWebhook struct {
	URL string `json:"url"`
}

// Webhook is an address that alerts are posted to.
type Webhook struct {
	ID string `json:"id"`
	// Origin is the URL's scheme and host. The rest is often a secret, and is never shown.
	Origin string `json:"origin"`
	// Waiting counts the posts that it has yet to accept.
	Waiting   int       `json:"waiting"`
	Delivered time.Time `json:"delivered,omitzero"`
	// Error is why the last post failed, if it did.
	Error string `json:"error,omitempty"`
}

// AlertPost is the body that a webhook gets.
type AlertPost struct {
	Version int `json:"version"`
	// State is "raised" or "cleared".
	State     string `json:"state"`
	Appliance string `json:"appliance"`
	// Text is what a chat service shows.
	Text  string `json:"text"`
	Alert Alert  `json:"alert"`
}
