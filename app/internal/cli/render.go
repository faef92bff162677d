package cli

import "github.com/spf13/cobra"

// renderCommands are the children that decode and encode for viewers.
func renderCommands() []*cobra.Command { return nil }
