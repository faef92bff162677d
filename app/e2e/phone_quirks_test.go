package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// inWorkers makes a page's script that runs another at the head of each of the node's Web Workers.
func inWorkers(script string) string {
	return `{
		const create = URL.createObjectURL;
		URL.createObjectURL = (blob) => create(new Blob([` + strconv.Quote("{"+script+"}\n") + `, blob], { type: blob.type }));
	}`
}

// phoneDecoders has Chromium's decoder behave as those of phones do. The "hardware" breaks on its first unit.
// The software holds frames back until a flush, and gives them in turn as NV12 and as RGBA.
const phoneDecoders = `
	const Real = VideoDecoder;
	let frames = 0;
	async function convert(frame) {
		const { width, height } = frame.visibleRect;
		const nv12 = frames++ % 2 === 0;
		const data = new Uint8Array(frame.allocationSize(nv12 ? {} : { format: "RGBA" }));
		await frame.copyTo(data, nv12 ? {} : { format: "RGBA" });
		if (nv12) {
			const chroma = data.slice(width * height), size = chroma.length / 2;
			chroma.forEach((sample, i) => (data[width * height + 2 * (i % size) + (i >= size)] = sample));
		}
		const { timestamp } = frame;
		frame.close();
		return new VideoFrame(data, { format: nv12 ? "NV12" : "RGBA", codedWidth: width, codedHeight: height, timestamp });
	}
	self.VideoDecoder = class extends Real {
		static isConfigSupported = (config) => Real.isConfigSupported({ ...config, hardwareAcceleration: "no-preference" });
		constructor({ output, error }) {
			const held = [];
			super({ error, output: (frame) => held.push(convert(frame)) });
			Object.assign(this, { held, output });
		}
		configure(config) {
			this.broken = config.hardwareAcceleration === "prefer-hardware";
			super.configure({ ...config, hardwareAcceleration: "no-preference" });
		}
		decode(chunk) {
			if (this.broken) throw new DOMException("no hardware decoder is free", "OperationError");
			super.decode(chunk);
		}
		async flush() {
			await super.flush();
			for (const frame of this.held.splice(0)) this.output(await frame);
		}
	};`

// fakeDevice has a battery, and counts wake locks.
const fakeDevice = `
	window.wakeLocks = 0;
	navigator.wakeLock.request = async () => (wakeLocks++, { release: async () => wakeLocks-- });
	window.battery = Object.assign(new EventTarget(), { level: 0.41, charging: false });
	navigator.getBattery = async () => battery;`

func TestAPhoneWithAwkwardDecodersWorksDownToItsBatteryFloor(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	phone := startPhone(t).open(a.cluster().JoinURL)
	phone.reloadWith(fakeDevice + inWorkers(phoneDecoders))
	phone.fillIn("Battery floor", "40")
	phone.join("phone", 1)
	a.waitForWorker("phone")
	waitFor(t, "its decoder's name", func() bool { return a.node("phone").Decoder == "WebCodecs software" })
	require.Equal(t, new(41.0), a.node("phone").Battery)
	phone.waitUntil("wakeLocks > 0")

	evaluate[bool](phone, `battery.level = 0.4; battery.dispatchEvent(new Event("levelchange"))`)
	a.waitForNodeState("phone", api.NodePaused)
	phone.waitForText("floor of 40%")
	evaluate[bool](phone, `battery.charging = true; battery.dispatchEvent(new Event("chargingchange"))`)
	a.waitForWorker("phone")

	require.NoError(t, a.RemoveNode(t.Context(), api.DefaultCluster, a.node("phone").ID))
	phone.waitForText("the operator removed it")
	phone.waitUntil("wakeLocks === 0")
}

func TestAPhoneThatCannotJoinIsToldWhy(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	link := a.cluster().JoinURL
	_, err := a.RenewJoinLink(t.Context(), api.DefaultCluster)
	require.NoError(t, err)
	phone := startPhone(t).open(link)
	phone.press("Join")
	phone.waitForText("has been revoked")

	// Each script stays for the reloads after it, and the page names the most basic lack.
	for _, c := range [][2]string{
		{"VideoDecoder.isConfigSupported = async () => ({})", "cannot decode H.264"},
		{"delete window.VideoDecoder", "does not let pages decode video"},
		{"delete window.RTCPeerConnection", "WebRTC turned off"},
		{"WebAssembly.validate = () => false", "too old"},
		{"delete window.WebAssembly", "WebAssembly turned off"},
	} {
		phone.reloadWith(c[0])
		phone.waitForText(c[1])
		require.False(t, evaluate[bool](phone, `Boolean(document.querySelector("[type=submit]"))`))
	}
	perform(phone, chromedp.Navigate(link[:strings.Index(link, "#")]))
	phone.waitForText("lost its invitation")
	require.Empty(t, a.cluster().Nodes)
}
