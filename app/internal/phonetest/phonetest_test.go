package phonetest

import (
	"context"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/address"
	"github.com/mobilestorm/mobilestorm/web/api"
)

var laptop, phone = netip.MustParseAddr("192.168.1.20"), netip.MustParseAddr("192.168.1.57")

// openProbes has the callback of each session that is open, under its offer.
type openProbes map[string]func(string)

func (p openProbes) Probe(_ context.Context, offer string, connected func(string)) (string, string, error) {
	p[offer] = connected
	return offer, "answer to " + offer, nil
}

func (p openProbes) Hangup(session string) bool {
	delete(p, session)
	return true
}

func TestATestFollowsItsLatestPhone(t *testing.T) {
	var tests Tests
	probes := openProbes{}
	id := tests.Start().ID
	stage := func() api.PhoneStage {
		test, err := tests.Get(id)
		require.NoError(t, err)
		return test.Stage
	}
	report := func(offer string) {
		answer, err := tests.Reported(t.Context(), probes, id, phone, api.PhoneReport{Offer: offer})
		require.NoError(t, err)
		require.Equal(t, "answer to "+offer, answer)
	}

	assert.Equal(t, api.PhoneAwaited, stage())
	tests.Arrived(id, phone)
	assert.Equal(t, api.PhoneArrived, stage())
	report("first")
	late := probes["first"]
	report("second")
	assert.Len(t, probes, 1)
	late("udp")
	assert.Equal(t, api.PhoneSecure, stage())
	probes["second"]("tcp")
	assert.Equal(t, api.PhoneConnected, stage())
}

func TestAnEndedTestOpensNoSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tests Tests
		probes := openProbes{}
		report := func(id string) error {
			_, err := tests.Reported(t.Context(), probes, id, phone, api.PhoneReport{Offer: "offer"})
			return err
		}
		oldest, newest := tests.Start().ID, ""
		for range maxTests {
			newest = tests.Start().ID
		}
		assert.ErrorIs(t, report(oldest), errUnknown)
		time.Sleep(lifetime + time.Second)
		assert.ErrorIs(t, report(newest), errUnknown)
		assert.Empty(t, probes)
	})
}

func TestTheLikeliestCauseComesFirst(t *testing.T) {
	awaited := api.PhoneTest{Stage: api.PhoneAwaited}
	for want, c := range map[string]struct {
		setting Setting
		test    api.PhoneTest
	}{
		"without --host":          {Setting{Reach: address.Loopback, Bound: true}, awaited},
		"on no network":           {Setting{Reach: address.Loopback}, awaited},
		"is a VPN’s":              {Setting{Reach: address.VPN}, awaited},
		"in a container":          {Setting{InContainer: true}, awaited},
		"storm.test does not":     {Setting{PublicHost: "storm.test", InContainer: true}, awaited},
		"reach 192.168.1.0/24":    {Setting{Network: "192.168.1.0/24"}, awaited},
		"certificate warning":     {Setting{}, api.PhoneTest{Stage: api.PhoneArrived}},
		"blocks port 8189":        {Setting{WebRTCPort: 8189}, api.PhoneTest{Stage: api.PhoneSecure}},
		"came from this computer": {Setting{Own: []netip.Addr{laptop}}, api.PhoneTest{Stage: api.PhoneConnected, Address: laptop.String()}},
		"by TCP":                  {Setting{}, api.PhoneTest{Stage: api.PhoneConnected, Address: phone.String(), Protocol: "tcp"}},
	} {
		assert.Contains(t, c.setting.Advise(c.test)[0], want)
	}
	assert.Contains(t, strings.Join(Setting{HTTPPort: 8080, HTTPSPort: 8443}.Advise(awaited), " "), "port 8080")
	assert.Empty(t, Setting{}.Advise(api.PhoneTest{Stage: api.PhoneConnected, Address: phone.String(), Protocol: "udp"}))
}
