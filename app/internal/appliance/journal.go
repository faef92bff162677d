package appliance

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/mobilestorm/mobilestorm/nimbus"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// How much of each kind of record a cluster keeps.
const (
	keptSamples = 300
	keptGOPs    = 300
	keptEvents  = 500
)

// journal is what this appliance remembers of each cluster's recent past.
type journal struct {
	mu       sync.Mutex
	clusters map[string]*clusterJournal
}

// clusterJournal implements [camera.Journal].
type clusterJournal struct {
	id string

	mu    sync.Mutex
	names map[string]string
	api.Activity
}

func newJournal() *journal { return &journal{clusters: map[string]*clusterJournal{}} }

func (j *journal) of(cluster string) *clusterJournal {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.clusters[cluster] == nil {
		j.clusters[cluster] = &clusterJournal{id: cluster, names: map[string]string{}}
	}
	return j.clusters[cluster]
}

// forgetDeleted looks at the store while it holds the lock, so as not to forget a cluster that has just been made.
func (j *journal) forgetDeleted(view func() *nimbus.View) {
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.DeleteFunc(j.clusters, func(id string, _ *clusterJournal) bool { return view().Cluster(id) == nil })
}

func (j *clusterJournal) nameNode(id, name string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.names[id] = name
}

func (j *clusterJournal) NodeName(id string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return cmp.Or(j.names[id], "the appliance")
}

// maxEventLength bounds text that a node may have written.
const maxEventLength = 500

func (j *clusterJournal) Event(kind api.EventKind, message string) {
	if runes := []rune(message); len(runes) > maxEventLength {
		message = string(runes[:maxEventLength]) + "…"
	}
	level := slog.LevelInfo
	if kind == api.EventFailure || kind == api.EventLost || kind == api.EventSuspect {
		level = slog.LevelWarn
	}
	slog.Log(context.Background(), level, string(kind), "cluster", j.id, "what", message)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.Events = keep(j.Events, api.Event{Time: time.Now(), Kind: kind, Message: message}, keptEvents)
}

func (j *clusterJournal) GOP(gop api.GOP) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.GOPs = keep(j.GOPs, gop, keptGOPs)
}

func (j *clusterJournal) sample(sample api.Sample) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.Samples = keep(j.Samples, sample, keptSamples)
}

func (j *clusterJournal) activity() api.Activity {
	j.mu.Lock()
	defer j.mu.Unlock()
	return api.Activity{
		Samples: append([]api.Sample{}, j.Samples...), GOPs: append([]api.GOP{}, j.GOPs...), Events: append([]api.Event{}, j.Events...),
	}
}

// keep appends to a list that holds only the latest.
func keep[T any](list []T, latest T, most int) []T {
	return append(list[max(len(list)+1-most, 0):], latest)
}
