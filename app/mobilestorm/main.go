// FFmpeg's WHIP muxer gives its certificate a random serial number, and Go by default refuses a negative one.
//go:debug x509negativeserial=1

// Command mobilestorm is the video analytics appliance, its nodes and its tools.
package main

import (
	"os"

	"github.com/mobilestorm/mobilestorm/app/internal/cli"
)

// version is set by make.
var version = "unknown"

func main() { os.Exit(cli.Run(version, os.Args[1:])) }
