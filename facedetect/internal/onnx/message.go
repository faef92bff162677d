package onnx

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is a protocol buffer, split into its fields and no further. Fields keep their wire form.
type message []field

type field struct {
	number protowire.Number
	kind   protowire.Type
	value  []byte
}

// parse gives the fields up to the first that is damaged.
func parse(data []byte) (m message) {
	for len(data) > 0 {
		number, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			break
		}
		_, _, tagLength := protowire.ConsumeTag(data)
		m, data = append(m, field{number, kind, data[tagLength:length]}), data[length:]
	}
	return m
}

func (m message) encode() (data []byte) {
	for _, f := range m {
		data = append(protowire.AppendTag(data, f.number, f.kind), f.value...)
	}
	return data
}

// all gives the contents of a repeated field of strings, bytes or messages.
func (m message) all(number protowire.Number) (values [][]byte) {
	for _, f := range m {
		if f.number == number && f.kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(f.value)
			values = append(values, value)
		}
	}
	return values
}

// bytes gives one of those contents, or nil.
func (m message) bytes(number protowire.Number, index int) []byte {
	if values := m.all(number); index < len(values) {
		return values[index]
	}
	return nil
}

func (m message) text(number protowire.Number, index int) string {
	return string(m.bytes(number, index))
}

func (m message) integers(number protowire.Number) (values []uint64) {
	for _, f := range m {
		if f.number == number && f.kind == protowire.VarintType {
			value, _ := protowire.ConsumeVarint(f.value)
			values = append(values, value)
		}
	}
	return values
}

func (m message) without(number protowire.Number) message {
	return slices.DeleteFunc(slices.Clone(m), func(f field) bool { return f.number == number })
}

// with returns a copy that has other contents in a field.
func (m message) with(number protowire.Number, values ...[]byte) message {
	m = m.without(number)
	for _, value := range values {
		m = append(m, field{number, protowire.BytesType, protowire.AppendBytes(nil, value)})
	}
	return m
}

func (m message) withIntegers(number protowire.Number, values ...uint64) message {
	m = m.without(number)
	for _, value := range values {
		m = append(m, field{number, protowire.VarintType, protowire.AppendVarint(nil, value)})
	}
	return m
}
