package nimbus

import (
	"maps"
	"math"
	"path"
)

// Readings are what one appliance has measured, as far as Nimbus needs it.
type Readings struct {
	Nodes map[string]Reading `json:"nodes"`
	// Loads is keyed by the topologies whose home it is.
	Loads map[string]Load `json:"loads"`
}

// Reading describes a node. Speeds and loads are in the units of package schedule.
type Reading struct {
	// Speed is that of one executor.
	Speed     float64 `json:"speed"`
	OnBattery bool    `json:"on_battery,omitempty"`
	// Charge is the points of battery above its floor.
	Charge float64 `json:"charge,omitempty"`
}

// Load is what a topology needs.
type Load struct {
	Rate float64 `json:"rate"`
	// Slowest is the least speed that keeps its deadlines.
	Slowest float64 `json:"slowest,omitempty"`
	Codec   string  `json:"codec,omitempty"`
	// Heaviest names, for each component, the one that sends it the most bytes.
	Heaviest map[string]string `json:"heaviest,omitempty"`
}

// Report stores this appliance's readings, without waiting, if they have changed enough to matter.
func (d *Directory) Report(readings Readings) {
	d.mu.Lock()
	same := maps.EqualFunc(readings.Nodes, d.reported.Nodes, Reading.near) && maps.EqualFunc(readings.Loads, d.reported.Loads, Load.near)
	if !same {
		d.reported = readings
	}
	d.mu.Unlock()
	if !same {
		d.store.Hold(path.Join(readingsPath, d.self), encode(readings))
	}
}

func (r Reading) near(other Reading) bool {
	const points = 2
	return near(r.Speed, other.Speed) && r.OnBattery == other.OnBattery && math.Abs(r.Charge-other.Charge) < points
}

func (l Load) near(other Load) bool {
	return near(l.Rate, other.Rate) && near(l.Slowest, other.Slowest) && l.Codec == other.Codec && maps.Equal(l.Heaviest, other.Heaviest)
}

func near(a, b float64) bool {
	const within = 0.15
	return math.Abs(a-b) <= within*max(a, b)
}
