package e2e

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// clapper flashes and beeps together, once a second.
func clapper(tb testing.TB, seconds int, options string) string {
	return encode(tb, "clapper.mp4", "-f lavfi -i color=size=320x180:rate=25,negate=enable='lt(mod(n,25),5)' "+
		"-f lavfi -i aevalsrc='sin(2*PI*880*t)*lt(mod(t,1),0.2)':s=48000 -g 25 -preset ultrafast -pix_fmt yuv420p -c:a aac "+
		options+" -t "+strconv.Itoa(seconds))
}

// eyesAndEars notes when the page's canvas turns bright, and when its sound turns loud.
const eyesAndEars = `{
	Object.assign(window, { flashes: [], beeps: [] });
	const rise = (times, threshold) => {
		let was = true;
		return (level) => {
			if (level > threshold && !was) times.push(performance.now());
			was = level > threshold;
		};
	};
	const see = rise(flashes, 128), hear = rise(beeps, 0.1);
	const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const draw = CanvasRenderingContext2D.prototype.drawImage;
	CanvasRenderingContext2D.prototype.drawImage = function (image, ...place) {
		draw.call(this, image, ...place);
		probe.drawImage(image, 0, 0, 1, 1);
		see(probe.getImageData(0, 0, 1, 1).data[0]);
	};
	let ear;
	const connect = AudioNode.prototype.connect;
	AudioNode.prototype.connect = function (destination) {
		if (ear?.context !== this.context) ear = new AnalyserNode(this.context, { fftSize: 256 });
		connect.call(this, ear);
		return connect.call(this, destination);
	};
	const play = HTMLAudioElement.prototype.play;
	HTMLAudioElement.prototype.play = function () {
		if (this.srcObject?.active && !this.muted) {
			const context = new AudioContext();
			context.createMediaStreamSource(this.srcObject).connect(context.destination);
		}
		return play.call(this);
	};
	const samples = new Float32Array(256);
	setInterval(() => ear && (ear.getFloatTimeDomainData(samples), hear(Math.max(...samples))), 4);
}`

// listen turns the sound on, and returns the times in milliseconds of so many claps.
func (t *tab) listen(claps int) (flashes, beeps []float64) {
	t.tb.Helper()
	t.press("Play sound")
	t.waitUntil("beeps.length >= " + strconv.Itoa(claps))
	return evaluate[[]float64](t, "flashes"), evaluate[[]float64](t, "beeps")
}

// listenByRTSP returns the same from the timestamps that FFmpeg reads.
func listenByRTSP(tb testing.TB, link string, claps int) (flashes, beeps []float64) {
	reader := start(tb, nil, "ffmpeg", "-nostdin", "-nostats", "-rtsp_transport", "tcp", "-analyzeduration", "1", "-fpsprobesize", "0", "-i", link,
		"-vf", "blackdetect=d=0.3", "-af", "silencedetect=d=0.3:n=0.1", "-f", "null", "-")
	times := func(label string) (found []float64) {
		for _, match := range regexp.MustCompile(label+`: ?([\d.]+)\s`).FindAllStringSubmatch(reader.stderr.String(), -1) {
			seconds, _ := strconv.ParseFloat(match[1], 64)
			found = append(found, 1000*seconds)
		}
		return found
	}
	waitFor(tb, "claps by RTSP", func() bool { return len(times("silence_end")) >= claps && len(times("black_end")) >= claps })
	defer reader.kill()
	return times("black_end"), times("silence_end")
}

func TestSoundIsOffUntilItIsTurnedOn(t *testing.T) {
	a := startAppliance(t, "--executors", "0")
	encoder, phone := a.addCamera(api.CameraConfig{Name: "encoder"}), a.addCamera(api.CameraConfig{Name: "phone"})
	publisher := publish(t, clapper(t, 2, "-bf 0"), encoder.RTSPPublishURL, "-stream_loop", "-1")
	chromium := startBrowser(t)
	viewer := chromium.openWith(encoder.ViewerURL, eyesAndEars)
	viewer.waitUntil("flashes.length > 0")
	require.False(t, a.camera(encoder.Name).SoundArriving)
	require.False(t, evaluate[bool](viewer, `Boolean(document.querySelector("[aria-label='Play sound']"))`))

	a.change(encoder.Name, api.CameraChange{Sound: new(true)})
	viewer.listen(1)
	viewer.close()
	listenByRTSP(t, encoder.RenderedRTSPURL, 1)
	viewer = chromium.openWith(encoder.ViewerURL, noH264OverWebRTC+eyesAndEars)
	viewer.waitForPath("http")
	viewer.listen(1)
	viewer.close()
	require.True(t, publisher.running())

	a.change(phone.Name, api.CameraChange{Sound: new(true)})
	page := chromium.open(phone.CameraPageURL)
	page.press("Send sound")
	page.press("Start camera")
	waitFor(t, "the phone's sound", func() bool { return a.camera(phone.Name).SoundArriving })
}

// BenchmarkSoundAgainstPicture reports how long after its flash each beep comes, by each path.
// The first seconds are left out, in which a browser brings the two into step.
func BenchmarkSoundAgainstPicture(b *testing.B) {
	const settling, claps = 5, 15
	for _, c := range []struct{ path, script, encoding string }{
		{"webrtc", "", "-bf 0"}, {"http", "", "-bf 2"}, {"converted-webrtc", noWebCodecs, "-bf 2"}, {"rtsp", "", "-bf 2"},
	} {
		b.Run(c.path, func(b *testing.B) {
			a := startAppliance(b)
			camera := a.addCamera(api.CameraConfig{Name: "stage", Sound: new(true)})
			publish(b, clapper(b, 2*claps, c.encoding), camera.RTSPPublishURL)
			waitFor(b, "sound", func() bool { return a.camera(camera.Name).SoundArriving })
			var flashes, beeps, lags []float64
			if c.path == "rtsp" {
				flashes, beeps = listenByRTSP(b, camera.RenderedRTSPURL, claps)
			} else {
				viewer := startBrowser(b).openWith(camera.ViewerURL, c.script+eyesAndEars)
				viewer.waitForPath(c.path)
				flashes, beeps = viewer.listen(claps)
			}
			for _, beep := range beeps[settling : claps-1] {
				lags = append(lags, beep-slices.MinFunc(flashes, func(x, y float64) int { return int(math.Abs(x-beep) - math.Abs(y-beep)) }))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Min(lags), "ms-least-lag")
			b.ReportMetric(slices.Max(lags), "ms-most-lag")
		})
	}
}
