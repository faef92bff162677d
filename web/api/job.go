package api

import "time"

// NewJob asks for a recording to be analysed on a cluster.
type NewJob struct {
	// Camera has the recording's name, and may have its mode, min_face, lookahead and attributes.
	Camera CameraConfig
	// Within is the time from the end of the upload to the deadline, and zero for none.
	Within time.Duration
	// TrustedOnly keeps the video to trusted nodes.
	TrustedOnly bool
}

// JobState is a job's state in a word.
type JobState string

// The states of a job.
const (
	JobRunning JobState = "running"
	// JobDone has results. It has an Error too if the recording broke off, and the results then end there.
	JobDone      JobState = "done"
	JobFailed    JobState = "failed"
	JobCancelled JobState = "cancelled"
)

// Job is a batch job, which lives on the appliance that it was uploaded to.
type Job struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Cluster string   `json:"cluster"`
	State   JobState `json:"state"`
	Error   string   `json:"error,omitempty"`
	// Waiting says why a running job makes no progress, if it does not.
	Waiting string `json:"waiting,omitempty"`

	Frames     int `json:"frames"`
	FramesDone int `json:"frames_done"`

	Submitted time.Time `json:"submitted"`
	Deadline  time.Time `json:"deadline,omitzero"`
	// PredictedFinish is there while it runs, once a GOP has been timed.
	PredictedFinish time.Time `json:"predicted_finish,omitzero"`
	Finished        time.Time `json:"finished,omitzero"`

	// Shares has the largest first.
	Shares  []JobShare  `json:"shares"`
	Summary *JobSummary `json:"summary,omitempty"`
}

// JobShare is one node's part of a job.
type JobShare struct {
	Node   string `json:"node"`
	Frames int    `json:"frames"`
}

// JobSummary sums up a job's results.
type JobSummary struct {
	// Seconds runs from the first frame to the last.
	Seconds         float64 `json:"seconds"`
	Frames          int     `json:"frames"`
	FramesWithFaces int     `json:"frames_with_faces"`
	MeanFaces       float64 `json:"mean_faces"`
	// PeakFaces were first in view at PeakTime, in seconds.
	PeakFaces int     `json:"peak_faces"`
	PeakTime  float64 `json:"peak_time"`
	// Tracks counts appearances of faces, not people: one who leaves and comes back counts twice.
	Tracks int `json:"tracks"`
}
