// Command fit-attributes fits the coefficients of face attributes to labelled photos, and prints how
// they score on photos held out. docs/attributes.md describes the table of labels.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/mobilestorm/mobilestorm/assets"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/facedetect/attributes/fit"
	"github.com/mobilestorm/mobilestorm/facedetect/opencv"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: fit-attributes LABELS.csv COEFFICIENTS.json")
	}
	name, data := assets.Detector()
	detector, err := facedetect.New(facedetect.Model{Name: name, Data: data}, opencv.Load)
	if err != nil {
		return err
	}
	defer detector.Close()
	coefficients, err := fit.Fit(args[0], detector, assets.Mesh(), opencv.Load, os.Stdout)
	if err != nil {
		return err
	}
	return os.WriteFile(args[1], append(coefficients, '\n'), 0o644)
}
