package pipeline_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/pipeline"
)

func TestATopologySurvivesItsJSONForm(t *testing.T) {
	b := pipeline.NewBuilder("t").MaxPending(7)
	b.Spout("a").Kind("numbers").Config(map[string]int{"count": 3})
	b.Bolt("b").Tasks(4).Shuffle("a")
	b.Bolt("c").Together("b")
	built, err := b.Build()
	require.NoError(t, err)

	text, err := json.Marshal(built)
	require.NoError(t, err)
	require.JSONEq(t, `{"name":"t","timeout_ns":30000000000,"max_pending":7,"components":[
		{"name":"a","kind":"numbers","home":true,"config":{"count":3}},
		{"name":"b","kind":"b","tasks":4,"inputs":[{"from":"a","grouping":"shuffle"}]},
		{"name":"c","kind":"c","inputs":[{"from":"b","grouping":"local-or-shuffle","together":true}]}]}`, string(text))
	var read pipeline.Topology
	require.NoError(t, json.Unmarshal(text, &read))
	require.Equal(t, built, read)
}

func TestABadTopologyIsRefusedByName(t *testing.T) {
	for want, declare := range map[string]func(*pipeline.Builder){
		`"a": the name is used twice`:         func(b *pipeline.Builder) { b.Bolt("a").Shuffle("a"); b.Spout("a") },
		`"b": its input "x" does not exist`:   func(b *pipeline.Builder) { b.Bolt("b").Shuffle("x") },
		`has a cycle: b -> c -> b`:            func(b *pipeline.Builder) { b.Bolt("b").Shuffle("c"); b.Bolt("c").Shuffle("b") },
		`"b": grouping "random"`:              func(b *pipeline.Builder) { b.Bolt("b").Input(pipeline.Input{From: "a", Grouping: "random"}) },
		`"b": it has no input`:                func(b *pipeline.Builder) { b.Bolt("b") },
		`"b": its task count is negative`:     func(b *pipeline.Builder) { b.Bolt("b").Shuffle("a").Tasks(-1) },
		`"b": it cannot be together with "a"`: func(b *pipeline.Builder) { b.Bolt("b").Together("a") },
		`configuring "b"`:                     func(b *pipeline.Builder) { b.Bolt("b").Shuffle("a").Config(func() {}) },
	} {
		b := pipeline.NewBuilder("t")
		b.Spout("a")
		declare(b)
		_, err := b.Build()
		require.ErrorContains(t, err, want)
	}
}
