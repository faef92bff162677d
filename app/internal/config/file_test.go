package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/mobilestorm/mobilestorm/web/api"
)

const samplePath = "testdata/cameras.yml"

func TestLoad(t *testing.T) {
	clip, err := filepath.Abs("testdata/clips/stage.mp4")
	require.NoError(t, err)
	file, err := Load(samplePath)
	require.NoError(t, err)
	assert.Equal(t, []Camera{
		{Line: 3, Cluster: "default", CameraConfig: api.CameraConfig{
			Name: "Entrée", URL: "rtsp://192.168.1.64:554/stream1", Username: "admin", Password: "007",
			Mode: "static", MinFace: 0.07, Lookahead: new(0.5), MaxDelay: 3, Tasks: 2,
		}},
		{Line: 12, Cluster: "hall", CameraConfig: api.CameraConfig{Name: "rehearsal", URL: clip}},
		{Line: 15, Cluster: "default", CameraConfig: api.CameraConfig{Name: "phone"}},
	}, file.Cameras)

	_, err = Load("testdata/none.yml")
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestSameFileSavedOrTypedDifferently(t *testing.T) {
	sample, err := os.ReadFile(samplePath)
	require.NoError(t, err)
	want, err := parse(sample, "/etc")
	require.NoError(t, err)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(string(sample)) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace("\n", "\r\n"))
	require.NoError(t, err)

	for name, text := range map[string]string{
		"CRLF":             replace("\n", "\r\n"),
		"CR":               replace("\n", "\r"),
		"BOM":              "\ufeff" + string(sample),
		"UTF-16":           utf16,
		"no final newline": strings.TrimSpace(string(sample)),
		"letter case":      replace("cameras", "Cameras", "url", "URL", "static", "Static", "min_face", "MinFace", "max_delay", "max-delay"),
		"spaces":           replace(": ", " :   ", "\n", "  \n"),
		"trailing tabs":    replace("\n", "\t\n"),
		"quotes":           replace("phone", `" phone "`, "0.5", `'0.5'`, "tasks", `"tasks"`),
		"units":            replace("0.07", "7 %", "0.5", "500ms", "delay: 3", "delay: 3 S"),
		"combining accent": replace("é", "e\u0301"),
		"comments":         replace("007", "007 # the default"),
		"document marks":   replace("# One camera of each kind.", "---") + "...\n",
	} {
		got, err := parse([]byte(text), "/etc")
		if assert.NoError(t, err, name) {
			assert.Equal(t, want, got, name)
		}
	}
}

func TestValuesStayAsTyped(t *testing.T) {
	values := map[string]string{`'#1 '' x'`: "#1 ' x", `"a: b"`: "a: b", "|\n      a#b": "a#b"}
	for _, plain := range strings.Fields("007 0x1F 0o17 1e3 1.10 1_000 +5 -0 true No NULL null ~ .inf .NaN 12:30 2024-01-02 p@ss#w:rd% a,b a\\b 123456789012345678901234567890") {
		values[plain] = plain
	}
	for typed, want := range values {
		file, err := parse([]byte("cameras:\n  - name: "+typed+"\n    password: "+typed+"\n"), "/")
		if assert.NoError(t, err, typed) {
			assert.Equal(t, api.CameraConfig{Name: want, Password: want}, file.Cameras[0].CameraConfig)
		}
	}
}

func TestFilesWithoutCameras(t *testing.T) {
	for _, text := range []string{"", "\n", "# nothing yet\n", "---\n", "{}", "cameras:", "cameras: []", "cameras:\n  # - name: a\n"} {
		file, err := parse([]byte(text), "/")
		assert.NoError(t, err, text)
		assert.Empty(t, file.Cameras, text)
	}
}

func TestMistakesAreNamedWithoutSecrets(t *testing.T) {
	const camera = "cameras:\n  - name: a\n    "
	for text, want := range map[string]string{
		"camera:\n  - name: a":                         `line 1: unknown key "camera"; the nearest is "cameras"`,
		"- name: a":                                    `line 1: the file should start with "cameras:"`,
		"cameras:\n  a:\n    url: b":                   "line 1: cameras is a list",
		"cameras:\n  - rtsp://a:hunter2@b":             "line 2: a camera is written as",
		"cameras:\n  - password: hunter2":              "line 2: this camera has no name",
		"cameras: [{name: a, password: x,hunter2}]":    "line 1: unknown key;",
		"cameras: []\n---\ncameras: []":                "line 3: a second document",
		"cameras:\n  - name: a\n  - name: ' a'":        `line 3: the camera on line 2 is also named "a"`,
		"cameras:\n\t- name: a":                        "line 2: there is a tab",
		camera + "password:\u00a0hunter2":              "line 3: there is a tab or a no-break space",
		camera + "pasword: hunter2":                    `line 3: unknown key "pasword"; the nearest is "password"`,
		camera + "name: b":                             "line 3: name is already given on line 2",
		camera + "Name: b":                             "line 3: name is already given on line 2",
		camera + "password: #hunter2":                  "line 3: password: there is no value",
		camera + "password: *hunter2":                  "quotes",
		camera + "password: &hunter2":                  "quotes",
		camera + "password: !hunter2":                  "quotes",
		camera + "password: !hunter2\n    mode: x":     "quotes",
		camera + "password: @hunter2":                  "quotes",
		camera + "password: [hunter2]":                 "quotes",
		camera + "password: 'hunter2":                  "line 3: this is not valid YAML",
		camera + "password: hunter2: x":                "line 3: this is not valid YAML",
		camera + "password: hunter2\xe9":               "line 3: this is not UTF-8",
		camera + "password:hunter2":                    "line 3: this is not valid YAML",
		camera + "mode: video\n      password:hunter2": "line 3: mode: the value runs on",
		camera + "url: admin:hunter2@camera/stream":    "line 3: url: a camera's address starts with rtsp://",
		camera + "url: rtsp:/camera?key=hunter2":       "starts with rtsp://",
		camera + "url: 10.0.0.5/stream":                "starts with rtsp://",
		camera + "mode: fast":                          `line 3: mode: "fast" is neither`,
		camera + "min_face: 4":                         "like 4% or 0.04",
		camera + "min_face: nan":                       "like 4% or 0.04",
		camera + "lookahead: 0,5":                      "like 0.5, 500ms or 5s",
		camera + "lookahead: -1":                       "like 0.5, 500ms or 5s",
		camera + "lookahead: inf":                      "like 0.5, 500ms or 5s",
		camera + "max_delay: 0":                        "above 0",
		camera + "privacy: maybe":                      "neither on nor off",
		camera + "priority: 11":                        "from 1 to 10",
		camera + "dispatch: random":                    "neither deadline nor shuffle",
		camera + "areas: [[0, 0, 1]]":                  "four numbers",
		camera + "areas: 0, 0, 640, 360":               "within the picture",
		camera + "areas: 0, 0, nan, 1":                 "within the picture",
		camera + "tasks: 1.5":                          "whole number",
	} {
		_, err := parse([]byte(text), "/")
		if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestAreasReadTheSameHoweverTheyAreListed(t *testing.T) {
	both := []api.Area{{0, 0, 0.25, 1}, {0.5, 0.5, 0.1, 0.1}}
	for text, want := range map[string][]api.Area{
		"[[0, 0, 0.25, 1], [0.5, 0.5, 0.1, 0.1]]":                 both,
		"\n      - [0, 0, 25%, 100%]\n      - 0.5, 0.5, 0.1, 0.1": both,
		"0 0 25% 1; 50%,50%,10%,10%":                              both,
		"[0, 0, 0.25, 1]":                                         both[:1],
		"[]":                                                      {},
		"none":                                                    {},
	} {
		file, err := parse([]byte("cameras:\n  - name: door\n    privacy: ON\n    areas: "+text), "/")
		require.NoError(t, err, text)
		assert.Equal(t, api.CameraConfig{Name: "door", Privacy: new(true), Areas: want}, file.Cameras[0].CameraConfig, text)
	}
}

func TestResolveSource(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for source, want := range map[string]string{
		"":                "",
		" RTSP://a/b ":    "RTSP://a/b",
		"../a@2x 1:1.mp4": "/etc/a@2x 1:1.mp4",
		"/srv/a.mp4":      "/srv/a.mp4",
		"~/a.mp4":         "/home/me/a.mp4",
	} {
		got, err := ResolveSource(source, "/etc/storm")
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func FuzzParse(f *testing.F) {
	sample, err := os.ReadFile(samplePath)
	require.NoError(f, err)
	f.Add(sample)
	f.Add([]byte("cameras: [{name: &a b, url: *a}, ? x, !t , -]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, _ := parse(data, "/")
		for _, camera := range file.Cameras {
			assert.NotEmpty(t, camera.Name)
			assert.Positive(t, camera.Line)
		}
	})
}

func FuzzASettingIsRefusedOrCanBeSent(f *testing.F) {
	for _, text := range []string{"2%", "0,0,25%,1; 0.5,0.5,.1,.1", "1500ms", "On", "3"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, setting := range Settings() {
			var camera api.CameraConfig
			if setting.Set(&camera, text) == nil {
				_, err := json.Marshal(camera)
				require.NoError(t, err, setting.Key)
				_, err = Areas(camera)
				require.NoError(t, err, setting.Key)
			}
		}
	})
}
