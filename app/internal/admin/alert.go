package admin

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func (o *options) alert() *cobra.Command {
	command := func(use, short, example string, args int, act action) *cobra.Command {
		return o.with(&cobra.Command{Use: use, Short: short, Args: takes(args, args), Example: "  mobilestorm alert " + example}, act)
	}
	return group("alert", "Show alerts, and have them posted to webhooks",
		command("list", "List the active alerts and the recent ones", "list", 0, listAlerts),
		command("webhooks", "List where alerts are posted", "webhooks", 0, listWebhooks),
		command("add-webhook URL", "Post alerts to a URL", "add-webhook https://chat.example/hooks/SECRET", 1, addWebhook),
		command("test-webhook ID", "Post a test to a webhook", "test-webhook v3kq7mzt2xwa", 1, testWebhook),
		command("remove-webhook ID", "Stop posting to a webhook", "remove-webhook v3kq7mzt2xwa", 1, removeWebhook),
	)
}

func listAlerts(ctx context.Context, client *api.Client, out *printer, _ []string) error {
	alerts, err := client.Alerts(ctx)
	if err != nil {
		return err
	}
	return out.print(alerts, func(p *page) {
		list(p, alerts, "There have been no alerts.", row{"RAISED", "CLEARED", "MESSAGE"}, func(a api.Alert) row {
			return row{clock(a.Raised), cmp.Or(clock(a.Cleared), "still active"), a.Message}
		})
	})
}

func listWebhooks(ctx context.Context, client *api.Client, out *printer, _ []string) error {
	webhooks, err := client.Webhooks(ctx)
	if err != nil {
		return err
	}
	return out.print(webhooks, func(p *page) {
		list(p, webhooks, "There are no webhooks.", row{"ID", "TO", "WAITING", "DELIVERED", "ERROR"}, func(w api.Webhook) row {
			return row{w.ID, w.Origin, fmt.Sprint(w.Waiting), cmp.Or(clock(w.Delivered), absent), cmp.Or(w.Error, absent)}
		})
	})
}

func addWebhook(ctx context.Context, client *api.Client, out *printer, args []string) error {
	webhook, err := client.AddWebhook(ctx, args[0])
	if err != nil {
		return err
	}
	return out.say(webhook, `Alerts are posted to %s. Try it with "mobilestorm alert test-webhook %s".`, webhook.Origin, webhook.ID)
}

func testWebhook(ctx context.Context, client *api.Client, out *printer, args []string) error {
	webhook, err := client.TestWebhook(ctx, args[0])
	if err != nil {
		return err
	}
	if webhook.Error != "" {
		return fmt.Errorf("the test did not get through to %s: %s", webhook.Origin, webhook.Error)
	}
	return out.say(webhook, "%s took the test.", webhook.Origin)
}

func removeWebhook(ctx context.Context, client *api.Client, out *printer, args []string) error {
	if err := client.RemoveWebhook(ctx, args[0]); err != nil {
		return err
	}
	return out.say(removed{args[0]}, "Removed webhook %s.", args[0])
}
