package admin

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (p *page) recorder(r api.Recorder) {
	buckets := map[string]int{}
	for _, bucket := range r.Buckets {
		buckets[bucket.State]++
	}
	p.facts(
		row{"Room for", room(r)},
		row{"Kept", retention(r)},
		row{"Buckets", fmt.Sprintf("%d idle, %d filling, %d waiting, %d dumping", buckets["idle"], buckets["filling"], buckets["waiting"], buckets["dumping"])},
	)
	p.gap()
	list(p, r.Recordings, "There are no cameras.", row{"CAMERA", "RECORDING", "FIRST", "LAST", "SIZE"}, func(r api.Recording) row {
		state := map[bool]string{true: "on", false: "off"}[r.On]
		return row{r.Camera, state, cmp.Or(clock(r.First), absent), cmp.Or(clock(r.Last), absent), byteSize(r.Bytes)}
	})
	p.gap()
	list(p, r.Disks, "There are no disks.", row{"DISK", "STATE", "WRITING", "USED", "FREE", "TO DELETE", "ID"}, func(d api.Disk) row {
		return row{d.Name, d.State, rate(d.WriteMbps) + " Mbit/s", byteSize(d.UsedBytes), byteSize(d.FreeBytes), fmt.Sprint(d.PendingFiles), cmp.Or(d.ID, absent)}
	})
	for _, problem := range r.Problems {
		p.gap()
		p.linef("%s", problem)
	}
}

func (p *page) stretches(stretches []api.Stretch) {
	list(p, stretches, "Nothing was recorded.", row{"FROM", "TO", "LENGTH", "DISK"}, func(s api.Stretch) row {
		disk := map[bool]string{true: "out of reach", false: "within reach"}[s.Away]
		return row{clock(s.From), clock(s.To), s.To.Sub(s.From).Round(time.Second).String(), disk}
	})
}

func room(r api.Recorder) string {
	if r.HoursLeft == nil {
		return byteSize(r.RoomBytes)
	}
	return fmt.Sprintf("%s, or %.1f hours at the present rate", byteSize(r.RoomBytes), *r.HoursLeft)
}

func retention(r api.Recorder) string {
	var limits []string
	if r.MaxAgeHours > 0 {
		limits = append(limits, fmt.Sprintf("for %v hours", r.MaxAgeHours))
	}
	if r.MaxGB > 0 {
		limits = append(limits, fmt.Sprintf("up to %v GB", r.MaxGB))
	}
	return cmp.Or(strings.Join(limits, " and "), "until they are deleted")
}

func byteSize(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }
