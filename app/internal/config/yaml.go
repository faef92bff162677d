package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The file is read as a syntax tree, because decoding it would turn the password 007 into 7, and forget the lines.

// field is a key, in its right spelling, with its value.
type field struct {
	key   string
	line  int
	value ast.Node
}

func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

// parseYAML returns the one document in data, or nil if there is none.
func parseYAML(data []byte) (ast.Node, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.ParseBytes([]byte(text), 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxError(text, err)
	}
	var root ast.Node
	for _, document := range parsed.Docs {
		if isBlank(document.Body) || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != nil {
			return nil, errorAt(lineOf(document.Body), `a second document starts here; remove the "---" and keep one list of cameras`)
		}
		root = document.Body
	}
	return root, nil
}

func decodeText(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", errorAt(i+1, "this is not UTF-8 text; save the file as UTF-8")
		}
	}
	return text, nil
}

// falseSpace matches what looks like a space where YAML needs a real one: in an indent, or after a key.
var falseSpace = regexp.MustCompile(`(?m)^[ -]*(\t|(\w+:)?\x{a0})`)

// syntaxError keeps only the place, because the parser's own messages quote the file.
func syntaxError(text string, err error) error {
	if at := falseSpace.FindStringIndex(text); at != nil {
		return errorAt(1+strings.Count(text[:at[0]], "\n"), "there is a tab or a no-break space here; YAML needs plain spaces")
	}
	const advice = `this is not valid YAML; line up a camera's keys, put a space after each ":", ` +
		`and put 'single quotes' around values with punctuation`
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return errorAt(located.GetToken().Position.Line, advice)
	}
	return errors.New(advice)
}

// fieldsOf reads a mapping that may have each of keys once. Letter case and separators in keys do not count.
func fieldsOf(node ast.Node, keys []string, notAMapping string) ([]field, error) {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return nil, errorAt(lineOf(node), "%s", notAMapping)
	}
	var fields []field
	for _, pair := range mapping.Values {
		typed, line := pair.Key.GetToken().Value, lineOf(pair.Key)
		key := slices.MinFunc(keys, func(a, b string) int { return cmp.Compare(distance(typed, a), distance(typed, b)) })
		if distance(typed, key) > 0 {
			return nil, errorAt(line, "unknown key%s; the nearest is %q", quoteKey(pair), key)
		}
		if i := slices.IndexFunc(fields, func(f field) bool { return f.key == key }); i >= 0 {
			return nil, errorAt(line, "%s is already given on line %d", key, fields[i].line)
		}
		fields = append(fields, field{key, line, pair.Value})
	}
	return fields, nil
}

func distance(typed, key string) int {
	separators := strings.NewReplacer("_", "", "-", "")
	return levenshtein.ComputeDistance(separators.Replace(squeeze(typed)), separators.Replace(key))
}

var plainKey = regexp.MustCompile(`^[\pL\pM\pN _-]+$`)

// quoteKey gives nothing for what may be a stray piece of a password, as in {password: a,b}.
func quoteKey(pair *ast.MappingValueNode) string {
	typed := pair.Key.GetToken().Value
	if next := pair.Key.GetToken().Next; next == nil || next.Type != token.MappingValueType || !plainKey.MatchString(typed) {
		return ""
	}
	return fmt.Sprintf(" %q", typed)
}

// textOf returns a single value as it was typed.
func textOf(node ast.Node) (string, error) {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return strings.TrimSuffix(node.Value.Value, "\n"), nil
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NullNode, *ast.InfinityNode, *ast.NanNode:
		// YAML joins a mistyped next line on to a value without quotes.
		if t := node.GetToken(); t.Indicator != token.QuotedScalarIndicator && strings.Contains(strings.TrimSpace(t.Origin), "\n") {
			return "", errors.New(`the value runs on into the next line; check that line's indent and the space after its ":"`)
		}
		return node.GetToken().Value, nil
	default:
		return "", errors.New("this takes one plain value; put it in 'single quotes' if it starts with punctuation such as * & ! [ or {")
	}
}

// isBlank is true where nothing was typed. The word null is text like any other.
func isBlank(node ast.Node) bool {
	return node == nil || node.GetToken() == nil || node.GetToken().Type == token.ImplicitNullType
}

func lineOf(node ast.Node) int {
	return node.GetToken().Position.Line
}
