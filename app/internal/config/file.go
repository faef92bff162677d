package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// File is the configuration file.
type File struct {
	Cameras []Camera
}

// Camera is one camera of the file. A path in its URL is absolute.
type Camera struct {
	api.CameraConfig
	// Cluster is api.DefaultCluster unless the file names another.
	Cluster string
	// Line is where the camera starts, for messages about it.
	Line int
}

// Load reads the YAML file at path. An error names the line, and never repeats a password or an address.
func Load(path string) (File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return File{}, fmt.Errorf("read the configuration: %w", err)
	}
	file, err := parse(data, filepath.Dir(path))
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func parse(data []byte, dir string) (File, error) {
	root, err := parseYAML(data)
	if err != nil || isBlank(root) {
		return File{}, err
	}
	fields, err := fieldsOf(root, []string{"cameras"}, `the file should start with "cameras:"`)
	if err != nil || len(fields) == 0 || isBlank(fields[0].value) {
		return File{}, err
	}
	list, ok := fields[0].value.(*ast.SequenceNode)
	if !ok {
		return File{}, errorAt(fields[0].line, `cameras is a list, in which each camera starts with "- name:"`)
	}
	var file File
	for _, item := range list.Values {
		camera, err := parseCamera(item, dir)
		if err != nil {
			return File{}, err
		}
		if i := slices.IndexFunc(file.Cameras, func(other Camera) bool { return other.Name == camera.Name }); i >= 0 {
			return File{}, errorAt(camera.Line, "the camera on line %d is also named %q; give each its own name", file.Cameras[i].Line, camera.Name)
		}
		file.Cameras = append(file.Cameras, camera)
	}
	return file, nil
}

func parseCamera(node ast.Node, dir string) (Camera, error) {
	keys := []string{"name", "url", "cluster"}
	for _, setting := range Settings() {
		keys = append(keys, setting.Key)
	}
	fields, err := fieldsOf(node, keys, `a camera is written as "- name: NAME", with a space after the colon`)
	if err != nil {
		return Camera{}, err
	}
	camera := Camera{Line: lineOf(node)}
	for _, field := range fields {
		if err := camera.set(field, dir); err != nil {
			return Camera{}, errorAt(field.line, "%s: %w", field.key, err)
		}
	}
	if camera.Name == "" {
		return Camera{}, errorAt(camera.Line, "this camera has no name")
	}
	camera.Cluster = cmp.Or(camera.Cluster, api.DefaultCluster)
	return camera, nil
}

func (c *Camera) set(field field, dir string) error {
	if isBlank(field.value) {
		// Leaving it out silently would lose a password such as #1234.
		return errors.New("there is no value; give one, in quotes if it starts with #, or remove the line")
	}
	read := textOf
	if field.key == areasKey {
		read = textOfAreas
	}
	text, err := read(field.value)
	if err != nil {
		return err
	}
	switch field.key {
	case "name":
		// An accent can be saved in two ways that look alike. This is the one that keyboards type.
		c.Name = norm.NFC.String(strings.TrimSpace(text))
	case "url":
		c.URL, err = ResolveSource(text, dir)
	case "cluster":
		c.Cluster = strings.TrimSpace(text)
	default:
		settings := Settings()
		err = settings[slices.IndexFunc(settings, func(s Setting) bool { return s.Key == field.key })].Set(&c.CameraConfig, text)
	}
	return err
}
