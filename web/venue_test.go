package web

import (
	"context"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/mobilestorm/mobilestorm/web/api"
)

var _ = expectRoutes(map[string]routeCase{
	"GET /api/v1/clusters/{id}/poster": {readers, "", 200, "poster hall"},
	"POST /api/v1/phone-tests":         {writers, "", 201, "start phone test"},
	"GET /api/v1/phone-tests/{test}":   {readers, "", 200, "phone test t1"},
	"GET /check/{test}":                {status: 200},
	"POST /check/{test}":               {nil, `{"offer":"o"}`, 200, "offer o for t1 from 127.0.0.1"},
})

func (f *fakeAppliance) Poster(cluster string) (api.Poster, error) {
	return api.Poster{}, f.record("poster %s", cluster)
}

func (f *fakeAppliance) StartPhoneTest() api.PhoneTest {
	_ = f.record("start phone test")
	return api.PhoneTest{}
}

func (f *fakeAppliance) PhoneTest(id string) (api.PhoneTest, error) {
	return api.PhoneTest{}, f.record("phone test %s", id)
}

func (f *fakeAppliance) PhoneArrived(id string, from netip.Addr) {
	f.arrivals = append(f.arrivals, id+" from "+from.String())
}

func (f *fakeAppliance) PhoneReported(_ context.Context, id string, from netip.Addr, report api.PhoneReport) (string, error) {
	return "", f.record("offer %s for %s from %s", report.Offer, id, from)
}

func TestThePlainPageIsAnArrival(t *testing.T) {
	appliance := &fakeAppliance{}
	s := newServer(appliance, operatorToken)
	for _, path := range []string{"/check/t1", "/join?https=8443"} {
		reply := send(s, "GET "+path, "", from("192.0.2.7:50000"), header("Accept", "text/html,*/*;q=0.8"))
		assert.Equal(t, http.StatusOK, reply.Code)
		assert.Contains(t, reply.Body.String(), "visit this website")
	}
	assert.Equal(t, []string{"t1 from 192.0.2.7"}, appliance.arrivals)
}
