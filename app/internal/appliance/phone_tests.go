package appliance

import (
	"context"
	"net/netip"
	"os"
	"slices"

	"github.com/mobilestorm/mobilestorm/app/internal/phonetest"
	"github.com/mobilestorm/mobilestorm/web"
	"github.com/mobilestorm/mobilestorm/web/address"
	"github.com/mobilestorm/mobilestorm/web/api"
)

// StartPhoneTest makes a test for a phone to take.
func (a *Appliance) StartPhoneTest() api.PhoneTest { return a.describePhoneTest(a.phoneTests.Start()) }

// PhoneTest says how far the phone has got.
func (a *Appliance) PhoneTest(id string) (api.PhoneTest, error) {
	test, err := a.phoneTests.Get(id)
	if err != nil {
		return api.PhoneTest{}, err
	}
	return a.describePhoneTest(test), nil
}

// PhoneArrived notes that a phone has the plain page.
func (a *Appliance) PhoneArrived(id string, from netip.Addr) { a.phoneTests.Arrived(id, from) }

// PhoneReported notes that a phone has the secure page, and lets it try WebRTC.
func (a *Appliance) PhoneReported(ctx context.Context, id string, from netip.Addr, report api.PhoneReport) (string, error) {
	answer, err := a.phoneTests.Reported(ctx, a.rtc, id, from, report)
	return answer, explainOffer(err)
}

func (a *Appliance) describePhoneTest(test api.PhoneTest) api.PhoneTest {
	w := a.where
	lan, _ := netip.AddrFromSlice(*w.lan.Load())
	setting := phonetest.Setting{
		Address: lan.Unmap(), Reach: address.ReachOf(lan.Unmap()), Network: w.network(), Own: address.Local(),
		Bound: w.bound != nil, InContainer: inContainer(), HTTPSPort: w.httpsPort, WebRTCPort: a.rtc.Port(),
	}
	if w.public != nil {
		setting.PublicHost = w.public.Host
	}
	test.URL = w.secureURL()
	if a.leadsThroughPlainPage() {
		setting.HTTPPort = w.httpPort
		test.URL = "http://" + hostPort(w.guestHost(), w.httpPort)
	}
	test.URL += web.PhoneTestPath + test.ID
	test.Advice = setting.Advise(test)
	return test
}

func inContainer() bool {
	return slices.ContainsFunc([]string{"/.dockerenv", "/run/.containerenv"}, func(mark string) bool {
		_, err := os.Stat(mark)
		return err == nil
	})
}
