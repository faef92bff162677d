package web

import (
	"context"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

var _ = expectRoutes(map[string]routeCase{
	"POST /api/v1/clusters/{id}/topologies": {writers, "not a form", 400, ""},
	"GET /api/v1/topologies":                {readers, "", 200, "topologies"},
	"GET /api/v1/topologies/{name}":         {readers, "", 200, "topology door"},
	"PATCH /api/v1/topologies/{name}":       {writers, `{"tasks":{"count":2}}`, 200, "rebalance door to map[count:2]"},
	"DELETE /api/v1/topologies/{name}":      {writers, "", 204, "kill door"},
	"GET /api/v1/topologies/{name}/outputs": {readers, "", 200, "tail door"},
})

func (f *fakeAppliance) Topologies() []api.Graph {
	_ = f.record("topologies")
	return nil
}

func (f *fakeAppliance) Topology(name string) (api.Graph, error) {
	return api.Graph{}, f.record("topology %s", name)
}

func (f *fakeAppliance) SubmitTopology(_ context.Context, cluster string, request api.NewTopology) (api.Graph, error) {
	return api.Graph{}, f.record("submit %q %q (%t) as %q to %s", request.Module, request.JSON, request.JSON != nil, request.Name, cluster)
}

func (f *fakeAppliance) ChangeTopology(_ context.Context, name string, change api.TopologyChange) (api.Graph, error) {
	return api.Graph{}, f.record("rebalance %s to %v", name, change.Tasks)
}

func (f *fakeAppliance) KillTopology(_ context.Context, name string) error {
	return f.record("kill %s", name)
}

func (f *fakeAppliance) TailTopology(_ context.Context, name string) (iter.Seq[[]api.Output], error) {
	batch := []api.Output{{Text: "a"}, {Text: "b"}, {Text: "c"}}
	return slices.Values([][]api.Output{batch, batch}), f.record("tail %s", name)
}

func TestASubmissionArrivesWhole(t *testing.T) {
	appliance := &fakeAppliance{}
	client := clientOf(t, appliance)
	for _, request := range []api.NewTopology{{Module: []byte("\x00asm\xff\r\n")}, {Module: []byte("m"), JSON: []byte("{}"), Name: "入口"}} {
		_, err := client.SubmitTopology(t.Context(), "hall", request)
		require.NoError(t, err)
	}
	assert.Equal(t, []string{`submit "\x00asm\xff\r\n" "" (false) as "" to hall`, `submit "m" "{}" (true) as "入口" to hall`}, appliance.calls)

	_, err := client.SubmitTopology(t.Context(), "hall", api.NewTopology{Module: make([]byte, maxSubmission)})
	assert.ErrorContains(t, err, "over the limit")
}

func TestABadFormIsRefused(t *testing.T) {
	part := func(field string) string {
		return "--x\r\nContent-Disposition: form-data; name=" + field + "\r\n\r\ndata\r\n"
	}
	for body, message := range map[string]string{
		part("code") + "--x--": `unknown field "code"`,
		part("name") + "--x--": `with the code as "module"`,
		part("module"):         "multipart form",
	} {
		appliance := &fakeAppliance{}
		reply := send(newServer(appliance, operatorToken), "POST /api/v1/clusters/hall/topologies", body,
			asOperator, header("Content-Type", "multipart/form-data; boundary=x"))
		assert.Contains(t, refusalIn(t, reply).Message, message)
		assert.Empty(t, appliance.calls)
	}
}

func TestLastLimitsOnlyWhatWasKept(t *testing.T) {
	client := clientOf(t, &fakeAppliance{})
	for last, want := range map[int]int{0: 6, 1: 4, 9: 6} {
		stream, err := client.TailTopology(t.Context(), "t", last)
		require.NoError(t, err)
		lines, err := io.ReadAll(stream)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Count(string(lines), "\n"))
	}
	_, err := client.TailTopology(t.Context(), "t", -1)
	assert.ErrorContains(t, err, "whole number from 1")
}
