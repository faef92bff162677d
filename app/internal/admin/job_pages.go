package admin

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (p *page) jobs(jobs []api.Job) {
	list(p, jobs, `There are no jobs. Start one with "mobilestorm job submit".`,
		row{"JOB", "NAME", "CLUSTER", "STATE", "DONE", "FINISH", "DEADLINE"}, func(j api.Job) row {
			return row{
				j.ID, j.Name, j.Cluster, string(j.State), percentOf(j.FramesDone, j.Frames),
				cmp.Or(finish(j), absent), cmp.Or(clock(j.Deadline), absent),
			}
		})
}

func (p *page) job(j api.Job) {
	facts := []row{
		{"Job", j.ID}, {"Name", j.Name}, {"Cluster", j.Cluster}, {"State", string(j.State)}, {"Error", j.Error}, {"Waiting", j.Waiting},
		{"Progress", fmt.Sprintf("%s, %d of %d frames", percentOf(j.FramesDone, j.Frames), j.FramesDone, j.Frames)},
		{"Submitted", clock(j.Submitted)}, {"Deadline", clock(j.Deadline)}, {"Finish", finish(j)},
	}
	if s := j.Summary; s != nil {
		facts = append(facts,
			row{"Video", fmt.Sprintf("%.1f s, with faces in %s of its frames", s.Seconds, percentOf(s.FramesWithFaces, s.Frames))},
			row{"Faces", fmt.Sprintf("%.1f on average, at most %d (at %.1f s), in %d tracks", s.MeanFaces, s.PeakFaces, s.PeakTime, s.Tracks)})
	}
	p.facts(facts...)
	p.gap()
	list(p, j.Shares, "No node has finished a GOP.", row{"NODE", "FRAMES", "SHARE"}, func(s api.JobShare) row {
		return row{s.Node, strconv.Itoa(s.Frames), percentOf(s.Frames, j.FramesDone)}
	})
}

// finish is when a job ended or is predicted to, and how late that is.
func finish(j api.Job) string {
	at := cmp.Or(j.Finished, j.PredictedFinish)
	text := clock(at)
	if j.Finished.IsZero() && !at.IsZero() {
		text = "about " + text
	}
	if !j.Deadline.IsZero() && at.After(j.Deadline) {
		text += fmt.Sprintf(", %v late", max(time.Second, at.Sub(j.Deadline).Round(time.Second)))
	}
	return text
}

// clock is empty for the zero time.
func clock(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format(time.DateTime)
}

// percentOf rounds down, so that 100% means all.
func percentOf(part, whole int) string {
	return fmt.Sprintf("%d%%", min(100, 100*part/max(whole, 1)))
}
