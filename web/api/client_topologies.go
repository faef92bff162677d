package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
)

// SubmitTopology ships a topology and its code to a cluster.
func (c *Client) SubmitTopology(ctx context.Context, cluster string, topology NewTopology) (Graph, error) {
	request, err := c.newRequest(ctx, http.MethodPost, nil, []string{"clusters", cluster, "topologies"})
	if err != nil {
		return Graph{}, err
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	err = errors.Join(form.WriteField("name", topology.Name), form.WriteField("module", string(topology.Module)))
	if topology.JSON != nil {
		err = errors.Join(err, form.WriteField("topology", string(topology.JSON)))
	}
	if err = errors.Join(err, form.Close()); err != nil {
		return Graph{}, err
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	return upload[Graph](c, request, &body, int64(body.Len()))
}

// Topologies lists the cameras', the jobs' and the users' own.
func (c *Client) Topologies(ctx context.Context) ([]Graph, error) {
	return call[[]Graph](ctx, c, http.MethodGet, nil, "topologies")
}

// Topology describes one topology.
func (c *Client) Topology(ctx context.Context, name string) (Graph, error) {
	return call[Graph](ctx, c, http.MethodGet, nil, "topologies", name)
}

// ChangeTopology pauses, resumes or rebalances a topology.
func (c *Client) ChangeTopology(ctx context.Context, name string, change TopologyChange) (Graph, error) {
	return call[Graph](ctx, c, http.MethodPatch, change, "topologies", name)
}

// KillTopology stops a user's topology and deletes its code.
func (c *Client) KillTopology(ctx context.Context, name string) error {
	return c.delete(ctx, "topologies", name)
}

// TailTopology streams an [Output] to a line until the topology ends. It starts with the last of those that
// are kept, or with all of them if last is zero.
func (c *Client) TailTopology(ctx context.Context, name string, last int) (io.ReadCloser, error) {
	query := url.Values{}
	if last != 0 {
		query.Set("last", strconv.Itoa(last))
	}
	return c.ask(ctx, http.MethodGet, query, "topologies", name, "outputs")
}
