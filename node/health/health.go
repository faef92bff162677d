// Package health reads the load, memory, battery and temperature of the machine that a native node is on.
package health

import (
	"math"

	"github.com/distatus/battery"
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/sensors"

	"github.com/mobilestorm/mobilestorm/node"
)

// Read returns the readings that this machine has. CPU is the average since the last call.
func Read() node.Health {
	var health node.Health
	if load, err := cpu.Percent(0, false); err == nil && len(load) == 1 {
		health.CPU = reading(load[0])
	}
	if memory, err := mem.VirtualMemory(); err == nil {
		health.Memory = reading(memory.UsedPercent)
	}
	// These two return what they could read along with the errors of the rest.
	temperatures, _ := sensors.SensorsTemperatures()
	batteries, _ := battery.GetAll()

	var hottest, charge, capacity float64
	for _, sensor := range temperatures {
		hottest = max(hottest, sensor.Temperature)
	}
	if hottest > 0 {
		health.Temperature = reading(hottest)
	}
	for _, cell := range batteries {
		if cell != nil {
			charge, capacity = charge+cell.Current, capacity+cell.Full
		}
	}
	if capacity > 0 {
		health.Battery = reading(min(100*charge/capacity, 100))
	}
	return health
}

func reading(value float64) *float64 { return new(math.Round(value*10) / 10) }
