//go:build js

package main

import (
	"syscall/js"

	"github.com/mobilestorm/mobilestorm/codec"
	"github.com/mobilestorm/mobilestorm/facedetect"
	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/pipeline/video"
)

// execute is one shard of the node's worker.
func execute(host js.Value) {
	models := video.Models{
		Detector: facedetect.Model{Name: host.Get("detectorName").String(), Data: toGo(host.Get("detector"))},
		Mesh:     toGo(host.Get("mesh")),
	}
	decoders := host.Get("decoders")
	load := func(graph facedetect.Graph) (facedetect.Network, error) { return loadNetwork(host, graph) }
	engine := &video.Engine{
		NewDecoder: func(format codec.Format) (codec.Decoder, error) { return newDecoder(decoders, format), nil },
		NewFinder:  func() (video.Finder, error) { return video.NewFinder(models, load) },
	}
	worker := pipeline.NewWorker(host.Get("id").String(), host.Get("executors").Int(), engine.Bolts())
	worker.Shard, worker.LoadCode = new(host.Get("index").Int()), compiler(host).LoadCode
	node.ServeWorker(worker, stream{host.Get("supervisor")}, follow(decoders.Get("names")))
}
