package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"

	"github.com/mobilestorm/mobilestorm/pipeline/render"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	areasKey = "areas"
	maxAreas = 32
)

// Areas checks a camera's areas, and gives them as a renderer takes them.
func Areas(camera api.CameraConfig) (areas []render.Area, err error) {
	if len(camera.Areas) > maxAreas {
		return nil, fmt.Errorf("a camera may have at most %d areas", maxAreas)
	}
	for _, area := range camera.Areas {
		if len(area) != len(render.Area{}) {
			return nil, errors.New("an area is four numbers: x, y, width and height, as shares of the picture from 0 to 1")
		}
		if err := render.Area(area).Validate(); err != nil {
			return nil, err
		}
		areas = append(areas, render.Area(area))
	}
	return areas, nil
}

// setAreas adds to those already set, so that a flag given twice leaves nothing uncovered.
func setAreas(camera *api.CameraConfig, text string) error {
	if camera.Areas == nil {
		camera.Areas = []api.Area{}
	}
	for typed := range strings.SplitSeq(text, ";") {
		if typed := squeeze(typed); typed == "" || typed == "none" {
			continue
		}
		var area api.Area
		for number := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			share, err := parseShare(number)
			if err != nil {
				return fmt.Errorf("%q is not a share of the picture; write it like 25%% or 0.25", number)
			}
			area = append(area, float32(share))
		}
		camera.Areas = append(camera.Areas, area)
	}
	_, err := Areas(*camera)
	return err
}

// textOfAreas turns a list of areas, or one area that is a list of numbers, into the text that setAreas reads.
func textOfAreas(node ast.Node) (string, error) {
	list, isList := node.(*ast.SequenceNode)
	if !isList {
		return textOf(node)
	}
	var text strings.Builder
	for _, item := range list.Values {
		part, err := textOfAreas(item)
		if err != nil {
			return "", err
		}
		if _, err := parseShare(part); err == nil {
			text.WriteString(part + ",")
		} else {
			text.WriteString(part + ";")
		}
	}
	return text.String(), nil
}
