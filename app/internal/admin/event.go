package admin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) event() *cobra.Command {
	return group("event", "Name an event, and report on its audience",
		o.with(&cobra.Command{Use: "list", Short: "List the events", Args: takes(0, 0), Example: "  mobilestorm event list"}, listEvents),
		o.addEvent(), o.setEvent(), o.reportEvent(),
		o.with(&cobra.Command{
			Use: "delete EVENT", Short: "Delete an event with its video and figures, for good", Args: takes(1, 1),
			Example: `  mobilestorm event delete "Spring gala"`,
		}, deleteEvent),
	)
}

const eventTime = "2006-01-02 15:04"

func listEvents(ctx context.Context, client *api.Client, out *printer, _ []string) error {
	events, err := client.Events(ctx)
	if err != nil {
		return err
	}
	return out.print(events, func(p *page) {
		list(p, events, "There are no events.", row{"NAME", "START", "END", "TIME ZONE", "ID"}, func(e audience.Event) row {
			return row{e.Name, e.Start.Format(eventTime), e.End.Format(eventTime), e.TimeZone, e.ID}
		})
	})
}

// findEvent takes an id, or a name that only one event has.
func findEvent(ctx context.Context, client *api.Client, nameOrID string) (audience.Event, error) {
	events, err := client.Events(ctx)
	events = slices.DeleteFunc(events, func(e audience.Event) bool { return e.ID != nameOrID && e.Name != nameOrID })
	switch {
	case err != nil:
		return audience.Event{}, err
	case len(events) == 0:
		return audience.Event{}, fmt.Errorf(`there is no event %q; "mobilestorm event list" shows them`, nameOrID)
	case len(events) > 1:
		return audience.Event{}, fmt.Errorf(`several events are named %q; give an id from "mobilestorm event list"`, nameOrID)
	}
	return events[0], nil
}

func declarePlan(command *cobra.Command, zoneHelp string) *audience.Plan {
	plan := new(audience.Plan)
	command.Flags().StringVar(&plan.Start, "start", "", "a `time` such as \"2030-05-17 09:00\", in the event's time zone")
	command.Flags().StringVar(&plan.End, "end", "", "the `time` that it ends")
	command.Flags().StringVar(&plan.TimeZone, "time-zone", "", "a `name` such as Europe/Lisbon"+zoneHelp)
	return plan
}

// localZone is empty where the system does not name it.
func localZone() string {
	link, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	return cmp.Or(strings.TrimPrefix(os.Getenv("TZ"), ":"), name)
}

func sayEvent(out *printer, e audience.Event) error {
	return out.say(e, "%s runs from %s to %s, %s time.", e.Name, e.Start.Format(eventTime), e.End.Format(eventTime), e.TimeZone)
}

func (o *options) addEvent() *cobra.Command {
	command := &cobra.Command{
		Use: "add NAME", Short: "Add an event, before or after it happens", Args: takes(1, 1),
		Example: `  mobilestorm event add "Spring gala" --start "2030-05-17 18:00" --end "2030-05-17 23:00"`,
	}
	plan := declarePlan(command, " (default: this machine's)")
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		plan.Name, plan.TimeZone = args[0], cmp.Or(plan.TimeZone, localZone())
		event, err := client.CreateEvent(ctx, *plan)
		if err != nil {
			return err
		}
		return sayEvent(out, event)
	})
}

func (o *options) setEvent() *cobra.Command {
	command := &cobra.Command{
		Use: "set EVENT", Short: "Rename or move an event", Args: takes(1, 1),
		Example: `  mobilestorm event set "Spring gala" --end "2030-05-18 01:00"`,
	}
	plan := declarePlan(command, "")
	command.Flags().StringVar(&plan.Name, "name", "", "its new `name`")
	command.MarkFlagsOneRequired("name", "start", "end", "time-zone")
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		event, err := findEvent(ctx, client, args[0])
		if err == nil {
			event, err = client.ChangeEvent(ctx, event.ID, *plan)
		}
		if err != nil {
			return err
		}
		return sayEvent(out, event)
	})
}

func deleteEvent(ctx context.Context, client *api.Client, out *printer, args []string) error {
	event, err := findEvent(ctx, client, args[0])
	if err != nil {
		return err
	}
	deletion, err := client.DeleteEvent(ctx, event.ID)
	if err != nil {
		return err
	}
	return out.print(deletion, func(p *page) {
		p.linef("Deleted %s, with its video and figures.", event.Name)
		for _, other := range deletion.KeptFor {
			p.linef("Those of the time that it shared with %s stay.", other)
		}
		if deletion.PendingFiles > 0 {
			p.linef("Files that will leave their disks as soon as those can be reached: %d.", deletion.PendingFiles)
		}
	})
}

func (o *options) reportEvent() *cobra.Command {
	command := &cobra.Command{
		Use: "report [EVENT]", Short: "Show an event's figures, or those of the last hour", Args: takes(0, 1),
		Example: "  mobilestorm event report\n  mobilestorm event report \"Spring gala\" --csv > gala.csv",
	}
	asCSV := command.Flags().Bool("csv", false, "print CSV, with a row for each step")
	return o.with(command, func(ctx context.Context, client *api.Client, out *printer, args []string) error {
		report, err := fetchReport(ctx, client, args)
		switch {
		case err != nil:
			return err
		case *asCSV:
			return writeCSV(report, out.writer)
		}
		return out.print(report, func(p *page) { p.report(report) })
	})
}

func fetchReport(ctx context.Context, client *api.Client, args []string) (audience.Report, error) {
	if len(args) == 0 {
		return client.Audience(ctx, api.Range{})
	}
	event, err := findEvent(ctx, client, args[0])
	if err != nil {
		return audience.Report{}, err
	}
	return client.Report(ctx, event.ID)
}

// writeCSV restores the time zone, of which JSON keeps only one offset.
func writeCSV(report audience.Report, w io.Writer) error {
	zone, err := time.LoadLocation(report.Event.TimeZone)
	if err != nil {
		return err
	}
	report.Event.Span = report.Event.In(zone)
	return report.WriteCSV(w)
}

func (p *page) report(r audience.Report) {
	p.linef("%s: %s to %s, %s time. These are faces seen, not unique people.",
		cmp.Or(r.Event.Name, "The last hour"), r.Event.Start.Format(eventTime), r.Event.End.Format(eventTime), r.Event.TimeZone)
	p.gap()
	lines := slices.DeleteFunc(append(r.Lines, r.Total), func(line audience.Line) bool { return line.Summary == nil })
	heading := row{"CAMERA", "ZONE", "ANALYSED", "IN VIEW", "PEAK", "ARRIVALS", "DWELL", "FACING", "SMILING"}
	list(p, lines, "Nothing was analysed.", heading, func(line audience.Line) row {
		s := line.Summary
		return row{
			cmp.Or(line.Camera, "All cameras"), cmp.Or(line.Zone, absent), (time.Duration(s.AnalysedSeconds) * time.Second).String(),
			rate(s.Faces), fmt.Sprint(s.Peak), fmt.Sprint(s.Arrivals),
			reading(s.DwellSeconds, "%.0f s"), reading(s.FacingPercent, "%.0f%%"), reading(s.SmilingPercent, "%.0f%%"),
		}
	})
	p.gap()
	list(p, r.Moments, "There are no top moments.", row{"MOST", "AT", "CAMERA", "FACES"}, func(m audience.Moment) row {
		return row{m.Kind, m.At.Format(time.DateTime), m.Camera, rate(m.Faces)}
	})
}
