package web

import (
	"maps"
	"path"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/invopop/jsonschema"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// schemas turns Go types, with their comments, into the description's components.
type schemas struct {
	reflector jsonschema.Reflector
	types     map[string]reflect.Type
	named     jsonschema.Definitions
}

func newSchemas(t *testing.T) *schemas {
	s := &schemas{types: map[string]reflect.Type{}, named: jsonschema.Definitions{}}
	s.reflector = jsonschema.Reflector{Anonymous: true, AllowAdditionalProperties: true, Namer: s.name, Mapper: ownEncoding}
	t.Chdir("..")
	for _, dir := range []string{"web/api", "pipeline/record/audience", "pipeline/video", "facedetect"} {
		require.NoError(t, s.reflector.AddGoComments("github.com/mobilestorm/mobilestorm", dir, jsonschema.WithFullComment()))
	}
	return s
}

// name sets the audience's types apart, since package api has an Event and a Zone too.
func (s *schemas) name(t reflect.Type) string {
	if t.Name() == "" || t.PkgPath() == "" {
		return ""
	}
	name := capitalised(t.Name())
	if path.Base(t.PkgPath()) == "audience" {
		name = "Audience" + name
	}
	if other := s.types[name]; other != nil && other != t {
		panic("two types would be called " + name)
	}
	s.types[name] = t
	return name
}

func capitalised(word string) string { return string(unicode.ToUpper(rune(word[0]))) + word[1:] }

func ownEncoding(t reflect.Type) *jsonschema.Schema {
	if t != reflect.TypeFor[api.Size]() {
		return nil
	}
	return &jsonschema.Schema{OneOf: []*jsonschema.Schema{
		{Type: "integer", Minimum: "1"}, {Type: "string", Enum: []any{api.AllNodes.String(), api.AutoSize.String()}},
	}}
}

func (s *schemas) of(value any) *jsonschema.Schema {
	schema := s.reflector.Reflect(value)
	maps.Copy(s.named, schema.Definitions)
	schema.Version, schema.Definitions = "", nil
	return schema
}

// components adds what the reflector does not know of encoding/json: which fields may be left out, and which be null.
func (s *schemas) components() jsonschema.Definitions {
	for name, schema := range s.named {
		if t := s.types[name]; t.Kind() == reflect.Struct && schema.Properties != nil {
			schema.Required = nil
			describeFields(schema, t, true)
		}
	}
	return s.named
}

func describeFields(schema *jsonschema.Schema, t reflect.Type, present bool) {
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		kind := field.Type.Kind()
		property, listed := schema.Properties.Get(key)
		switch {
		case field.Anonymous && key == "" && kind == reflect.Pointer:
			describeFields(schema, field.Type.Elem(), false)
		case field.Anonymous && key == "":
			describeFields(schema, field.Type, present)
		case listed && !strings.Contains(options, "omit"):
			if present {
				schema.Required = append(schema.Required, key)
			}
			if kind == reflect.Pointer || kind == reflect.Map {
				orNull(property)
			}
		}
		if listed && kind == reflect.Slice && field.Type.Elem().Kind() == reflect.Pointer {
			orNull(property.Items)
		}
	}
}

func orNull(schema *jsonschema.Schema) {
	value := *schema
	value.Description = ""
	*schema = jsonschema.Schema{Description: schema.Description, OneOf: []*jsonschema.Schema{&value, {Type: "null"}}}
}
