package appliance

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/record"
	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const maxEventNameLength = 120

// Audience reports on a range, the demo camera's line included.
func (a *Appliance) Audience(r api.Range) (audience.Report, error) {
	end := cmp.Or(r.To, time.Now())
	span, err := audience.NewSpan(cmp.Or(r.From, end.Add(-time.Hour)).UTC(), end)
	if err != nil {
		return audience.Report{}, invalid(err)
	}
	return a.reportOn(audience.Event{Span: span, TimeZone: "UTC"}, true)
}

// Report is an event's report.
func (a *Appliance) Report(id string) (audience.Report, error) {
	event, _, err := a.findEvent(id)
	if err != nil {
		return audience.Report{}, err
	}
	return a.reportOn(event, false)
}

func (a *Appliance) reportOn(event audience.Event, withDemo bool) (audience.Report, error) {
	if time.Since(event.End) < time.Minute {
		a.figures.save()
	}
	report, err := a.figures.Report(event, withDemo)
	for i, moment := range report.Moments {
		kept, err := a.recordings.Timeline(record.Range{Camera: moment.Camera, From: moment.At, To: moment.At.Add(audience.SlotLength)}, 1)
		report.Moments[i].Video = err == nil && len(kept.Stretches) > 0
	}
	return report, err
}

// Events lists the events, the latest first.
func (a *Appliance) Events() ([]audience.Event, error) { return a.figures.Events() }

func (a *Appliance) findEvent(id string) (_ audience.Event, others []audience.Event, _ error) {
	events, err := a.figures.Events()
	if i := slices.IndexFunc(events, func(e audience.Event) bool { return e.ID == id }); i >= 0 {
		event := events[i]
		return event, slices.Delete(events, i, i+1), nil
	}
	return audience.Event{}, nil, cmp.Or(err, api.Errorf(api.NotFound, "there is no event %q", id))
}

// CreateEvent names a span, which may be past.
func (a *Appliance) CreateEvent(plan audience.Plan) (audience.Event, error) {
	return a.reviseEvent(audience.Event{ID: strings.ToLower(rand.Text()[:12])}, plan)
}

// ChangeEvent renames or moves an event. No figures or video change.
func (a *Appliance) ChangeEvent(id string, plan audience.Plan) (audience.Event, error) {
	a.figures.writing.Lock()
	defer a.figures.writing.Unlock()
	event, _, err := a.findEvent(id)
	if err != nil {
		return event, err
	}
	return a.reviseEvent(event, plan)
}

func (a *Appliance) reviseEvent(event audience.Event, plan audience.Plan) (audience.Event, error) {
	event, err := event.Revised(plan)
	event.Name = canonical(event.Name)
	// The name is in no path, so it may have a slash.
	if err = cmp.Or(checkNameUpTo(maxEventNameLength, "new or changed event", strings.ReplaceAll(event.Name, "/", "-")), err); err != nil {
		return event, invalid(err)
	}
	return event, a.figures.Put(event)
}

// DeleteEvent deletes an event with its video and figures, but for the time that it shares with another.
// The event goes last, so that a deletion that fails can be asked for again.
func (a *Appliance) DeleteEvent(ctx context.Context, id string) (deletion api.EventDeletion, _ error) {
	a.figures.save()
	event, others, err := a.findEvent(id)
	if err != nil {
		return deletion, err
	}
	for _, other := range others {
		if other.Overlaps(event.Span) {
			deletion.KeptFor = append(deletion.KeptFor, other.Name)
		}
	}
	spans := event.Without(others)
	for _, span := range spans {
		// A recording that goes on is not deleted ahead of time.
		if span.End = slices.MinFunc([]time.Time{span.End, time.Now()}, time.Time.Compare); span.End.After(span.Start) {
			pending, err := a.recordings.Delete(ctx, record.Range{From: span.Start, To: span.End})
			if err != nil {
				return deletion, err
			}
			deletion.PendingFiles = max(deletion.PendingFiles, pending)
		}
	}
	a.figures.writing.Lock()
	defer a.figures.writing.Unlock()
	return deletion, a.figures.Delete(id, spans)
}
