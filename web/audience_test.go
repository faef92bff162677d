package web

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/web/api"
)

var _ = expectRoutes(map[string]routeCase{
	"PUT /api/v1/cameras/{name}/zones":   {writers, `{"zones":[{"name":"bar","area":[0,0,1,1]}]}`, 200, "set 1 zones of door"},
	"GET /api/v1/audience":               {readers, "", 200, "audience"},
	"GET /api/v1/events":                 {readers, "", 200, "events"},
	"POST /api/v1/events":                {writers, `{"name":"Gala"}`, 201, "create event Gala"},
	"PATCH /api/v1/events/{id}":          {writers, `{"name":"Gala"}`, 200, "rename event hall to Gala"},
	"DELETE /api/v1/events/{id}":         {writers, "", 200, "delete event hall"},
	"GET /api/v1/events/{id}/report":     {readers, "", 200, "report on hall"},
	"GET /api/v1/events/{id}/report.csv": {readers, "", 200, "report on hall"},

	"GET /api/v1/alerts":              {readers, "", 200, "alerts"},
	"GET /api/v1/webhooks":            {readers, "", 200, "webhooks"},
	"POST /api/v1/webhooks":           {writers, `{"url":"u"}`, 201, "add webhook u"},
	"POST /api/v1/webhooks/{id}/test": {writers, "", 200, "test webhook hall"},
	"DELETE /api/v1/webhooks/{id}":    {writers, "", 204, "remove webhook hall"},
})

func (f *fakeAppliance) SetZones(_ context.Context, camera string, zones []audience.Zone) (api.Camera, error) {
	return api.Camera{}, f.record("set %d zones of %s", len(zones), camera)
}

func (f *fakeAppliance) Audience(api.Range) (audience.Report, error) {
	return audience.Report{}, f.record("audience")
}

func (f *fakeAppliance) Events() ([]audience.Event, error) { return nil, f.record("events") }

func (f *fakeAppliance) CreateEvent(plan audience.Plan) (audience.Event, error) {
	return audience.Event{}, f.record("create event %s", plan.Name)
}

func (f *fakeAppliance) ChangeEvent(id string, plan audience.Plan) (audience.Event, error) {
	return audience.Event{}, f.record("rename event %s to %s", id, plan.Name)
}

func (f *fakeAppliance) DeleteEvent(_ context.Context, id string) (api.EventDeletion, error) {
	return api.EventDeletion{}, f.record("delete event %s", id)
}

func (f *fakeAppliance) Report(id string) (audience.Report, error) {
	return audience.Report{}, f.record("report on %s", id)
}

func (f *fakeAppliance) Alerts() []api.Alert {
	_ = f.record("alerts")
	return nil
}

func (f *fakeAppliance) Webhooks() []api.Webhook {
	_ = f.record("webhooks")
	return nil
}

func (f *fakeAppliance) AddWebhook(url string) (api.Webhook, error) {
	return api.Webhook{}, f.record("add webhook %s", url)
}

func (f *fakeAppliance) TestWebhook(_ context.Context, id string) (api.Webhook, error) {
	return api.Webhook{}, f.record("test webhook %s", id)
}

func (f *fakeAppliance) RemoveWebhook(id string) error { return f.record("remove webhook %s", id) }

func TestAnEmptyBodyDoesNotRemoveTheZones(t *testing.T) {
	appliance := &fakeAppliance{}
	assert.Equal(t, http.StatusBadRequest, send(newServer(appliance, operatorToken), "PUT /api/v1/cameras/door/zones", "", asOperator).Code)
	assert.Empty(t, appliance.calls)
}
