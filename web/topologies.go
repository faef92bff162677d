package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-chi/chi/v5"

	"github.com/mobilestorm/mobilestorm/pipeline"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// maxSubmission leaves room beside the module for the topology's JSON.
const maxSubmission = pipeline.MaxCode + 1<<20

// Topologies manages users' topologies, and shows those of cameras and jobs too.
type Topologies interface {
	Topologies() []api.Graph
	Topology(name string) (api.Graph, error)
	SubmitTopology(ctx context.Context, cluster string, request api.NewTopology) (api.Graph, error)
	ChangeTopology(ctx context.Context, name string, change api.TopologyChange) (api.Graph, error)
	KillTopology(ctx context.Context, name string) error
	// TailTopology yields the outputs that are kept and then the new ones, until the topology or ctx ends.
	TailTopology(ctx context.Context, name string) (iter.Seq[[]api.Output], error)
}

func routeTopologies(r chi.Router, topologies Topologies) {
	r.Post("/api/v1/clusters/{id}/topologies", uploadEndpoint(maxSubmission, func(r *http.Request) (any, error) {
		request, err := readSubmission(r)
		if err != nil {
			return nil, err
		}
		return topologies.SubmitTopology(r.Context(), param(r, "id"), request)
	}))
	r.Get("/api/v1/topologies", endpoint(http.StatusOK, func(*http.Request) (any, error) {
		return topologies.Topologies(), nil
	}))
	r.Get("/api/v1/topologies/{name}", endpoint(http.StatusOK, func(r *http.Request) (any, error) {
		return topologies.Topology(param(r, "name"))
	}))
	r.Patch("/api/v1/topologies/{name}", jsonEndpoint(http.StatusOK, func(r *http.Request, change api.TopologyChange) (any, error) {
		return topologies.ChangeTopology(r.Context(), param(r, "name"), change)
	}))
	r.Delete("/api/v1/topologies/{name}", endpoint(http.StatusNoContent, func(r *http.Request) (any, error) {
		return nil, topologies.KillTopology(r.Context(), param(r, "name"))
	}))
	r.Get("/api/v1/topologies/{name}/outputs", fallible(func(w http.ResponseWriter, r *http.Request) error {
		return streamOutputs(w, r, topologies)
	}))
}

var errNotAForm = api.Errorf(api.Invalid, `send a multipart form with the code as "module", as "curl -F module=@code.wasm" does`)

func readSubmission(r *http.Request) (request api.NewTopology, _ error) {
	form, err := r.MultipartReader()
	for err == nil {
		var field string
		var data []byte
		if field, data, err = readPart(form); err != nil {
			break
		}
		switch field {
		case "module":
			request.Module = data
		case "topology":
			request.JSON = data
		case "name":
			request.Name = string(data)
		default:
			return request, api.Errorf(api.Invalid, "unknown field %q; the fields are module, topology and name", field)
		}
	}
	if _, refused := errors.AsType[*api.Error](err); refused {
		return request, err
	}
	// Only the end of a whole form is a bare io.EOF.
	if err != io.EOF || request.Module == nil { //nolint:errorlint // See above.
		return request, errNotAForm
	}
	return request, nil
}

func readPart(form *multipart.Reader) (field string, data []byte, _ error) {
	part, err := form.NextPart()
	if err != nil {
		return "", nil, err
	}
	data, err = io.ReadAll(part)
	return part.FormName(), data, err
}

func streamOutputs(w http.ResponseWriter, r *http.Request, topologies Topologies) (err error) {
	last := math.MaxInt
	if query := r.URL.Query(); query.Has("last") {
		if last, err = strconv.Atoi(query.Get("last")); err != nil || last < 1 {
			return api.Errorf(api.Invalid, `"last" must be a whole number from 1`)
		}
	}
	batches, err := topologies.TailTopology(r.Context(), param(r, "name"))
	if err != nil {
		return err
	}
	out, wanted := startFeed(w, r, jsonLinesType)
	if !wanted {
		return nil
	}
	for batch := range batches {
		if !sendOutputs(out, batch[max(len(batch)-last, 0):]) {
			break
		}
		last = math.MaxInt
	}
	return nil
}

// sendOutputs reports whether the client is still there.
func sendOutputs(out io.Writer, outputs []api.Output) bool {
	const perWrite = 256
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for chunk := range slices.Chunk(outputs, perWrite) {
		lines.Reset()
		for _, output := range chunk {
			_ = encoder.Encode(output) // Every output has a JSON form.
		}
		if _, err := out.Write(lines.Bytes()); err != nil {
			return false
		}
	}
	return true
}
