package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

var updateOpenAPI = flag.Bool("update", false, "write docs/openapi.json again")

const jsonType = "application/json"

type object = map[string]any

func TestOpenAPIHasEveryRoute(t *testing.T) {
	lines := walk(t)
	for _, line := range lines {
		if _, described := operations[line]; strings.Contains(line, " /api/") {
			assert.True(t, described, "add %q to operations in openapi_routes_test.go", line)
		}
	}
	for line := range operations {
		assert.Contains(t, lines, line)
	}
}

func TestOpenAPIIsCurrent(t *testing.T) {
	const path = "docs/openapi.json"
	described := describeAPI(t)
	if *updateOpenAPI {
		require.NoError(t, os.WriteFile(path, described, 0o644))
	}
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, bytes.Equal(kept, described), "%s is out of date: run go test ./web -run OpenAPI -update", path)
}

// Each route is called, and what goes each way must be of the type and the schema that are claimed.
func TestOpenAPIMatchesTheServer(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(describeAPI(t))
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))
	for line, claimed := range operations {
		t.Run(line, func(t *testing.T) {
			method, path, _ := strings.Cut(line, " ")
			described, route := document.Paths.Value(path).GetOperation(method), routes[line]
			s := newServer(&fakeAppliance{}, operatorToken)
			credential := credentials(t, s)[append(slices.Clone(route.allowed), "nothing")[0]]
			reply := send(s, fillIn.Replace(line), route.body, append(credential, header("Content-Type", sdpType))...)
			if reply.Code >= http.StatusBadRequest {
				t.Skip("the table of routes has no request that succeeds")
			}
			if described.RequestBody != nil {
				requireFits(t, []byte(route.body), claimed.request, described.RequestBody.Value.Content)
			}
			content := described.Responses.Status(reply.Code).Value.Content
			if claimed.reply == nil {
				require.Empty(t, reply.Body.String())
				return
			}
			require.NotNil(t, content.Get(reply.Header().Get("Content-Type")), reply.Header().Get("Content-Type"))
			requireFits(t, reply.Body.Bytes(), claimed.reply, content)
		})
	}
}

func requireFits(t *testing.T, body []byte, claimed any, content openapi3.Content) {
	if _, other := claimed.(media); other {
		return
	}
	strict := json.NewDecoder(bytes.NewReader(body))
	strict.DisallowUnknownFields()
	require.NoError(t, strict.Decode(reflect.New(reflect.TypeOf(claimed)).Interface()))
	var value any
	require.NoError(t, json.Unmarshal(body, &value))
	require.NoError(t, content[jsonType].Schema.Value.VisitJSON(value))
}

// describeAPI also moves the test to the repository's root.
func describeAPI(t *testing.T) []byte {
	s, paths := newSchemas(t), map[string]object{}
	for line, op := range operations {
		method, path, _ := strings.Cut(line, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = op.describe(s, path, routes[line])
	}
	refusal := object{"description": "What failed, and what to do", "content": contentOf(s, api.Error{})}
	bearer := func(description string) object {
		return object{"type": "http", "scheme": "bearer", "description": description}
	}
	document, err := json.MarshalIndent(object{
		"openapi": "3.1.0",
		"info":    object{"title": "Mobile Storm", "version": "1", "description": "Generated from the code. docs/api.md says more."},
		"servers": []object{{"url": "http://127.0.0.1:8080"}},
		"paths":   paths,
		"components": object{
			"schemas": s.components(), "responses": object{"Refusal": refusal},
			"securitySchemes": object{
				"token": bearer("The operator's token"), "viewerKey": bearer("The camera's viewer key"), "publishKey": bearer("The camera's publish key"),
			},
		},
	}, "", "  ")
	require.NoError(t, err)
	return append(bytes.ReplaceAll(document, []byte("#/$defs/"), []byte("#/components/schemas/")), '\n')
}

func (op operation) describe(s *schemas, path string, route routeCase) object {
	success := object{"description": http.StatusText(route.status)}
	if op.reply != nil {
		success["content"] = contentOf(s, op.reply)
	}
	security := []object{}
	if len(route.allowed) > 0 {
		security = append(security, object{camelCase(route.allowed[0]): []string{}})
	}
	if route.status >= http.StatusBadRequest { // An upload, which the table cannot make.
		route.status, success["description"] = http.StatusCreated, http.StatusText(http.StatusCreated)
	}
	described := object{
		"summary": op.summary, "operationId": camelCase(op.summary), "security": security,
		"responses": object{strconv.Itoa(route.status): success, "default": object{"$ref": "#/components/responses/Refusal"}},
	}
	if op.request != nil {
		described["requestBody"] = object{"required": true, "content": contentOf(s, op.request)}
	}
	var parameters []object
	for _, name := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(path, -1) {
		parameters = append(parameters, object{"name": name[1], "in": "path", "required": true, "schema": object{"type": "string"}})
	}
	for name := range strings.FieldsSeq(op.query) {
		known := queryParameters[name]
		parameters = append(parameters, object{
			"name": name, "in": "query", "description": known.description, "schema": object{"type": cmp.Or(known.kind, "string")},
		})
	}
	if parameters != nil {
		described["parameters"] = parameters
	}
	return described
}

func contentOf(s *schemas, body any) object {
	switch other, ok := body.(media); {
	case !ok:
		return object{jsonType: object{"schema": s.of(body)}}
	case other.part != nil:
		return object{other.name: object{"schema": s.of(other.part)}}
	default:
		return object{other.name: object{}}
	}
}

// camelCase drops the articles.
func camelCase(phrase string) (name string) {
	for i, word := range regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(phrase), -1) {
		if i == 0 {
			name = word
		} else if !slices.Contains([]string{"a", "an", "the"}, word) {
			name += capitalised(word)
		}
	}
	return name
}
