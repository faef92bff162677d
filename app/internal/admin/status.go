package admin

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) link() *cobra.Command {
	return o.with(&cobra.Command{
		Use:     "link",
		Short:   "Print a fresh link that signs in to the dashboard",
		Example: "  mobilestorm link\n  mobilestorm link --data /var/lib/mobilestorm",
		Args:    takes(0, 0),
	}, func(ctx context.Context, client *api.Client, out *printer, _ []string) error {
		link, err := client.SignInLink(ctx)
		if err != nil {
			return err
		}
		return out.say(link, "%s", link.URL)
	})
}

func (o *options) status() *cobra.Command {
	return o.with(&cobra.Command{
		Use:     "status",
		Short:   "Show the appliances, and anything that needs attention",
		Example: "  mobilestorm status\n  " + tokenVariable + "=... mobilestorm status --server https://192.168.1.20:8443 --ca ca.pem",
		Args:    takes(0, 0),
	}, func(ctx context.Context, client *api.Client, out *printer, _ []string) error {
		status, err := client.Status(ctx)
		if err != nil {
			return err
		}
		return out.print(status, func(p *page) { p.status(status) })
	})
}

func (p *page) status(status api.Status) {
	facts := []row{{"Version", status.Version}, {"Detector", status.Detector}, {"Store", status.Store}}
	for _, notice := range status.Notices {
		facts = append(facts, row{"Notice", notice})
	}
	p.facts(facts...)
	p.gap()
	list(p, status.Appliances, "No appliance is known to the store.", row{"APPLIANCE", "ID", "SITE", "URL", "ROLE"}, func(a api.Appliance) row {
		var roles []string
		if a.Leader {
			roles = append(roles, "Nimbus")
		}
		if a.Self {
			roles = append(roles, "this one")
		}
		return row{a.Name, a.ID, cmp.Or(a.Site, absent), a.URL, cmp.Or(strings.Join(roles, ", "), absent)}
	})
}
