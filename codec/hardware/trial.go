package hardware

import (
	"errors"
	"fmt"
	"math"
	"syscall"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

// trialRounds is how often the sample is decoded. The first round pays for set-up, and the best one counts.
const trialRounds = 3

// Trial is how a backend did on the sample.
type Trial struct {
	Backend string
	// Problem says why it cannot be used, if it cannot.
	Problem string
	// Cost is that of one frame, and SoftwareCost is software's, measured alongside.
	Cost, SoftwareCost time.Duration
}

func (t Trial) String() string {
	if t.Problem != "" {
		return t.Problem
	}
	milliseconds := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	if t.Backend == NoHardware {
		return fmt.Sprintf("%.2f ms a frame", milliseconds(t.SoftwareCost))
	}
	return fmt.Sprintf("%.2f ms a frame, against %.2f in software", milliseconds(t.Cost), milliseconds(t.SoftwareCost))
}

// Choose returns the cheapest backend that gave right answers, or [NoHardware].
func Choose(trials []Trial) string {
	chosen, least := NoHardware, 1.0
	for _, trial := range trials {
		if share := float64(trial.Cost) / float64(trial.SoftwareCost); trial.Problem == "" && share < least {
			chosen, least = trial.Backend, share
		}
	}
	return chosen
}

// Try decodes a GOP with software and, unless it is nil, with a device. The device may hang or crash it,
// and CPU time is the whole process's, so it needs a process of its own.
func Try(device Device, software Software, sample []codec.AccessUnit) Trial {
	trial := Trial{Backend: NoHardware}
	var err error
	trial.SoftwareCost, err = costPerFrame(sample, nil, func(receive func(*codec.Frame) error) error {
		decoder, err := software.Fast(*sample[0].Format)
		if err != nil {
			return err
		}
		defer decoder.Close()
		return decodeAll(decoder, sample, receive)
	})
	if trial.Cost = trial.SoftwareCost; err == nil && device != nil {
		trial.Backend = device.Name()
		trial.Cost, err = tryDevice(device, software, sample)
	}
	if err != nil {
		trial.Problem = err.Error()
	}
	return trial
}

func tryDevice(device Device, software Software, sample []codec.AccessUnit) (time.Duration, error) {
	want, err := software.exactSums(sample...)
	if err != nil {
		return 0, err
	}
	stream, ok := device.Describe(sample[0])
	if !ok {
		return 0, errors.New("it does not take the sample's codec")
	}
	var session Session
	defer func() {
		if session != nil {
			session.Close()
		}
	}()
	return costPerFrame(sample, want, func(receive func(*codec.Frame) error) (err error) {
		if session != nil && !session.Reset() {
			session.Close()
			session = nil
		}
		if session == nil {
			if session, err = device.Open(stream, sample[0]); err != nil {
				return err
			}
		}
		return decodeAll(session, sample, receive)
	})
}

// costPerFrame times rounds of decoding the sample, and checks each frame against its sum, if there are any.
func costPerFrame(sample []codec.AccessUnit, sums []uint32, round func(func(*codec.Frame) error) error) (time.Duration, error) {
	least := time.Duration(math.MaxInt64)
	for range trialRounds {
		var frames []*codec.Frame
		start, cpuBefore := time.Now(), cpuTime()
		err := round(into(&frames))
		least = min(least, cost(cpuTime()-cpuBefore, time.Since(start)))
		if err == nil {
			err = checkFrames(frames, sample, sums)
		}
		releaseAll(frames)
		if err != nil {
			return 0, err
		}
	}
	return least / time.Duration(len(sample)), nil
}

// cost counts waiting for hardware at half the price of computing: it holds up an executor, but spares the battery.
func cost(cpu, elapsed time.Duration) time.Duration { return cpu + max(elapsed-cpu, 0)/2 }

func checkFrames(frames []*codec.Frame, sample []codec.AccessUnit, sums []uint32) error {
	if len(frames) != len(sample) {
		return fmt.Errorf("it gave %d frames of %d", len(frames), len(sample))
	}
	for i, frame := range frames {
		if frame.PTS != sample[i].PTS {
			return errOutOfTurn
		}
		if sums != nil && checksum(frame) != sums[i] {
			return errWrongPixels
		}
	}
	return nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
