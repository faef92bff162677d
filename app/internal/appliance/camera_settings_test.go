package appliance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func TestARestartKeepsTheOperatorsChangesUntilTheFileChangesTheSameSetting(t *testing.T) {
	fromFile, drawn, moved := api.Area{0, 0, 0.1, 0.1}, api.Area{0.5, 0.5, 0.1, 0.1}, api.Area{0.1, 0, 0.1, 0.1}
	file := api.CameraConfig{Name: "door", Priority: 2, Privacy: new(false), Areas: []api.Area{fromFile}}
	record := cameraRecord{Config: file, AsDeclared: new(file)}
	require.NoError(t, record.change(api.CameraChange{Priority: new(7), Sound: new(true), Areas: []api.Area{drawn}}))
	record.Config.Privacy = new(true)

	require.NoError(t, record.redeclare(file))
	want := api.CameraConfig{Name: "door", Priority: 7, Sound: new(true), Privacy: new(true), Areas: []api.Area{fromFile, drawn}}
	require.Equal(t, want, record.Config)

	file.Priority, file.Privacy, file.Areas = 3, nil, []api.Area{moved}
	require.NoError(t, record.redeclare(file))
	want.Priority, want.Areas = 3, []api.Area{moved, drawn}
	require.Equal(t, want, record.Config)

	file.Privacy = new(true)
	for range 2 {
		require.NoError(t, record.change(api.CameraChange{Privacy: new(false)}))
		require.NoError(t, record.redeclare(file))
		require.True(t, record.private(), "a file that asks for privacy gets it at every start")
	}
}

func TestABadChangeSaysWhatIsWrong(t *testing.T) {
	for want, change := range map[string]api.CameraChange{
		"from 1 to 10":        {Priority: new(11)},
		"four numbers":        {Areas: []api.Area{{0, 0, 1}}},
		"within the picture":  {Areas: []api.Area{{0.5, 0, 0.6, 1}}},
		"above the lookahead": {MaxDelay: new(0.2)},
		"is unknown":          {Mode: new("fast")},
	} {
		require.ErrorContains(t, new(cameraRecord).change(change), want)
	}
}

func TestPrivacyNeedsADetectorThatFindsSmallFaces(t *testing.T) {
	_, added := newCameraRecord(api.CameraConfig{Name: "door", Privacy: new(true)})
	for _, err := range []error{added, new(cameraRecord).change(api.CameraChange{Privacy: new(true)})} {
		if canHideFaces() {
			require.NoError(t, err)
		} else {
			require.ErrorIs(t, err, errWeakDetector)
		}
	}
}
