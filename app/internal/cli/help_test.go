package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	root := rootCommand("test")
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		if command.Hidden {
			return
		}
		path := command.CommandPath()
		assert.Contains(t, command.Example, path, "%s --help has no example", path)
		for line := range strings.Lines(command.Example) {
			_, typed, _ := strings.Cut(line, "mobilestorm ")
			typed, _, _ = strings.Cut(typed, "|")
			shown, _, _ := root.Find(strings.Fields(typed))
			for _, flag := range regexp.MustCompile(` --([a-z-]+)`).FindAllStringSubmatch(typed, -1) {
				assert.NotNil(t, shown.Flag(flag[1]), "%s --help shows --%s, which does not exist", path, flag[1])
			}
		}
		for _, child := range command.Commands() {
			check(child)
		}
	}
	check(root)
}

func TestBenchRefusesWhatItCannotMeasure(t *testing.T) {
	for args, complaint := range map[string]string{
		"--cap 0": "--cap is a percentage", "--cap NaN": "--cap is a percentage", "--nodes 0,1": "--nodes takes", "--height 480": "--height takes",
		"--window 1ms": "--window must", "--height 720 talk.mp4": "its own size", "-": "path of a file",
	} {
		root := rootCommand("test")
		root.SetArgs(strings.Fields("bench --quick " + args))
		assert.ErrorContains(t, root.Execute(), complaint, args)
	}
}
