package api

import (
	"context"
	"net/http"
	"time"
)

// Signal is the quality of what a camera sends.
type Signal struct {
	// The GOP is the latest whole one, or the one under way once that is the longer.
	GOPFrames  int     `json:"gop_frames,omitempty"`
	GOPSeconds float64 `json:"gop_seconds,omitempty"`
	BFrames    bool    `json:"b_frames"`
	// LossPercent is the share of packets that never came, over the last ten seconds.
	LossPercent float64 `json:"loss_percent"`
	// Advice has a sentence for each setting that is worth changing on the camera.
	Advice []string `json:"advice,omitempty"`
	// LastError is why a connection last ended. It stays when the camera is live again.
	LastError   string    `json:"last_error,omitempty"`
	LastErrorAt time.Time `json:"last_error_at,omitzero"`
}

// CameraTest is what a source gave when it was tried.
type CameraTest struct {
	Codec  string `json:"codec"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Preview is its first picture as a JPEG file. A camera in privacy mode has none.
	Preview []byte `json:"preview,omitempty"`
}

// FoundCamera is a device that answered an ONVIF search. Its name and model are its own word.
type FoundCamera struct {
	// Address is that of its ONVIF service.
	Address string `json:"address"`
	Name    string `json:"name"`
	Model   string `json:"model"`
}

// CameraLogin opens a [FoundCamera].
type CameraLogin struct {
	Address  string `json:"address"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// FoundStream is one of a camera's streams.
type FoundStream struct {
	Name string `json:"name"`
	// URL takes the same username and password.
	URL    string `json:"url"`
	Codec  string `json:"codec"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// TestCamera connects to a camera once, and adds nothing.
func (c *Client) TestCamera(ctx context.Context, config CameraConfig) (CameraTest, error) {
	return call[CameraTest](ctx, c, http.MethodPost, config, "camera-tests")
}

// FindCameras searches the appliance's networks for ONVIF cameras.
func (c *Client) FindCameras(ctx context.Context) ([]FoundCamera, error) {
	return call[[]FoundCamera](ctx, c, http.MethodPost, nil, "onvif", "cameras")
}

// FindStreams asks an ONVIF camera for its streams.
func (c *Client) FindStreams(ctx context.Context, login CameraLogin) ([]FoundStream, error) {
	return call[[]FoundStream](ctx, c, http.MethodPost, login, "onvif", "streams")
}
