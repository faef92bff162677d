// Package admin holds the commands that operate a running appliance from a terminal.
package admin

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/app/internal/config"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const (
	tokenVariable = "MOBILESTORM_TOKEN"
	caHelp        = "a certificate `file` to trust: ca.pem from that appliance's data folder"
)

// Commands returns those that operate an appliance, for the root command to add.
func Commands() []*cobra.Command {
	o := &options{}
	commands := []*cobra.Command{
		o.link(), o.status(), o.cluster(), o.camera(), o.job(), o.topology(), o.recording(), o.zone(), o.event(), o.alert(),
	}
	for _, command := range commands {
		flags := command.PersistentFlags()
		flags.StringVar(&o.data, "data", config.DefaultDataDir(), "the data `folder` of an appliance on this machine")
		flags.StringVar(&o.server, "server", "", "the `URL` of another appliance, whose operator token is in "+tokenVariable)
		flags.StringVar(&o.ca, "ca", "", caHelp)
		flags.BoolVar(&o.json, "json", false, "print JSON")
		command.MarkFlagsMutuallyExclusive("data", "server")
	}
	return commands
}

// options are the flags that every command has.
type options struct {
	data, server, ca string
	json             bool
}

// action is the work of one command.
type action func(ctx context.Context, client *api.Client, out *printer, args []string) error

// with makes command connect to the appliance and then do act.
func (o *options) with(command *cobra.Command, act action) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		command.SilenceUsage = true
		client, err := o.connect()
		if err != nil {
			return err
		}
		if err := act(command.Context(), client, newPrinter(command.OutOrStdout(), o.json), args); err != nil {
			return harmlessError{advise(err)}
		}
		return nil
	}
	return command
}

// group is a command that only has others below it. Unlike cobra's own, it fails on a mistyped one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	parent.AddCommand(commands...)
	return parent
}

// takes allows from least to most arguments, and otherwise shows what they are.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		return nil
	}
}

func (o *options) connect() (client *api.Client, err error) {
	// The data folder's token is never sent to a server named on the command line.
	contact := config.Contact{URL: o.server}
	if o.server == "" {
		if contact, err = config.ReadContact(o.data); err != nil {
			return nil, err
		}
	}
	token := cmp.Or(os.Getenv(tokenVariable), contact.Token)
	if token == "" {
		return nil, fmt.Errorf("set %s to the appliance's operator token", tokenVariable)
	}
	if o.ca != "" {
		if contact.AuthorityPEM, err = os.ReadFile(o.ca); err != nil {
			return nil, fmt.Errorf("read --ca: %w", err)
		}
	}
	return api.NewClient(contact.URL, token, contact.AuthorityPEM)
}

// advise adds what to do about the usual failures to get in.
func advise(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; use an address that the appliance prints, and give --ca the ca.pem from its data folder", err)
	}
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code == api.Unauthorized && os.Getenv(tokenVariable) != "" {
		return fmt.Errorf("%w (the token came from %s)", err, tokenVariable)
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf(`%w; is "mobilestorm serve" running?`, err)
	}
	return err
}

// harmlessError is safe to print, though a refusal may repeat a name that a stranger chose.
type harmlessError struct{ error }

func (e harmlessError) Error() string { return harmless(e.error.Error()) }

func (e harmlessError) Unwrap() error { return e.error }
