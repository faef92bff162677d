package health

import (
	"io/fs"
	"path"
	"strconv"
	"strings"

	laptop "github.com/distatus/battery"
)

// readPowerSupplies reads Linux's power supply class. It goes by percentages, since the fuel gauges
// of Arm boards often give nothing else, and the library wants watt-hours.
func readPowerSupplies(class fs.FS) *battery {
	supplies, _ := fs.ReadDir(class, ".") // Without the class there is no battery.
	var total, batteries float64
	var online, charging, discharging bool
	for _, supply := range supplies {
		property := func(name string) string {
			value, _ := fs.ReadFile(class, path.Join(supply.Name(), name)) // Each driver has only some.
			return strings.TrimSpace(string(value))
		}
		if property("scope") == "Device" || property("present") == "0" {
			continue // A mouse's battery, or an empty bay.
		}
		if property("type") != "Battery" {
			online = online || property("online") == "1"
		} else if percent, err := strconv.ParseFloat(property("capacity"), 64); err == nil {
			total, batteries = total+percent, batteries+1
			status := property("status")
			charging, discharging = charging || status == "Charging", discharging || status == "Discharging"
			online = online || status == "Full"
		}
	}
	if batteries == 0 {
		return nil
	}
	// A charger too weak for the load does not count, so that the floor still protects the battery.
	return &battery{percent: total / batteries, pluggedIn: charging || online && !discharging}
}

func readLaptop() *battery {
	cells, _ := laptop.GetAll() // It returns what it could read along with the errors of the rest.
	var charge, capacity float64
	pluggedIn := true
	for _, cell := range cells {
		if cell != nil {
			charge, capacity = charge+cell.Current, capacity+cell.Full
			pluggedIn = pluggedIn && cell.State.Raw != laptop.Discharging && cell.State.Raw != laptop.Empty
		}
	}
	if capacity == 0 {
		return nil
	}
	return &battery{percent: 100 * charge / capacity, pluggedIn: pluggedIn}
}
