// Package health reads the load, memory, battery and temperature of the machine that a native node is on.
package health

import (
	"math"
	"os"
	"runtime"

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
	var hottest float64
	if battery := readBattery(); battery != nil {
		health.Battery, health.Charging = reading(min(battery.percent, 100)), battery.pluggedIn
		hottest = battery.temperature
	}
	temperatures, _ := sensors.SensorsTemperatures() // It returns what it could read along with the errors of the rest.
	for _, sensor := range temperatures {
		hottest = max(hottest, sensor.Temperature)
	}
	if hottest > 0 {
		health.Temperature = reading(hottest)
	}
	return health
}

func reading(value float64) *float64 { return new(math.Round(value*10) / 10) }

type battery struct {
	percent   float64
	pluggedIn bool
	// temperature is zero if it is not known.
	temperature float64
}

// readBattery returns nil where there is none.
func readBattery() *battery {
	switch runtime.GOOS {
	case "android":
		return phone.read()
	case "linux":
		return readPowerSupplies(os.DirFS("/sys/class/power_supply"))
	default:
		return readLaptop()
	}
}
