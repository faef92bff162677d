package health

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
)

// supplies builds a power supply class from lines of NAME PROPERTY=VALUE...
func supplies(lines ...string) fstest.MapFS {
	class := fstest.MapFS{}
	for _, line := range lines {
		fields := strings.Fields(line)
		for _, field := range fields[1:] {
			property, value, _ := strings.Cut(field, "=")
			class[fields[0]+"/"+property] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(value, "_", " ") + "\n")}
		}
	}
	return class
}

func TestPowerSupplies(t *testing.T) {
	const mains, noMains = "AC type=Mains online=1", "AC type=Mains online=0"
	for name, c := range map[string]struct {
		class fstest.MapFS
		want  *battery
	}{
		"no class":       {nil, nil},
		"desktop":        {supplies(mains, "mouse type=Battery scope=Device capacity=5 status=Discharging"), nil},
		"unplugged":      {supplies(noMains, "BAT0 type=Battery capacity=41 status=Discharging"), &battery{percent: 41}},
		"charging":       {supplies("gauge type=Battery capacity=7 status=Charging"), &battery{percent: 7, pluggedIn: true}},
		"held at a cap":  {supplies(mains, "BAT0 type=Battery capacity=80 status=Not_charging"), &battery{percent: 80, pluggedIn: true}},
		"weak charger":   {supplies("usb type=USB online=1", "gauge type=Battery capacity=19 status=Discharging"), &battery{percent: 19}},
		"unknown status": {supplies(noMains, "gauge type=Battery capacity=50 status=Unknown"), &battery{percent: 50}},
		"two and a bay": {supplies(noMains, "BAT0 type=Battery capacity=100 status=Full",
			"BAT1 type=Battery capacity=20 status=Discharging", "BAT2 type=Battery present=0 capacity=0"), &battery{percent: 60}},
	} {
		require.Equal(t, c.want, readPowerSupplies(c.class), name)
	}
}

func termuxThatRuns(t *testing.T, script string) *termux {
	path := filepath.Join(t.TempDir(), "termux-battery-status")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return &termux{command: path, interval: time.Hour, patience: time.Minute}
}

func TestTermux(t *testing.T) {
	for answer, want := range map[string]battery{
		`{"plugged":"UNPLUGGED","status":"DISCHARGING","temperature":31.5,"percentage":64}`: {percent: 64, temperature: 31.5},
		`{"plugged":"PLUGGED_AC","status":"NOT_CHARGING","percentage":85}`:                  {percent: 85, pluggedIn: true},
		`{"plugged":"PLUGGED_USB","status":"DISCHARGING","percentage":12}`:                  {percent: 12},
	} {
		phone := termuxThatRuns(t, "echo '"+answer+"'")
		require.Eventually(t, func() bool { return phone.read() != nil }, time.Minute, time.Millisecond)
		require.Equal(t, want, *phone.read())
	}
}

func TestTermuxWithoutItsApp(t *testing.T) {
	_, err := termuxThatRuns(t, "echo '{}'").ask()
	require.ErrorContains(t, err, "no percentage")

	phone := termuxThatRuns(t, "sleep 600; true")
	phone.patience = 50 * time.Millisecond
	_, err = phone.ask()
	require.ErrorContains(t, err, "killed")
}
