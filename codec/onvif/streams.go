package onvif

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/mobilestorm/mobilestorm/codec"
)

const (
	deviceService = "http://www.onvif.org/ver10/device/wsdl"
	// The first media service cannot describe H.265, and older cameras lack the second.
	media1Service = "http://www.onvif.org/ver10/media/wsdl"
	media2Service = "http://www.onvif.org/ver20/media/wsdl"

	// readClock needs no sign-in.
	readClock = "GetSystemDateAndTime"
)

var (
	errAddress   = errors.New("an ONVIF address looks like 192.168.1.64, or http://192.168.1.64/onvif/device_service")
	errNoStreams = errors.New("the camera offers no H.264 or H.265 stream; choose one of those in its settings")
)

// Stream is one of a device's media profiles.
type Stream struct {
	Name string
	// URL is an RTSP address with no login before its host.
	URL           string
	Codec         string
	Width, Height int
}

// Streams signs in to the device at an address, which may be only a host, and lists its H.264 and H.265 streams.
func Streams(ctx context.Context, address, username, password string) ([]Stream, error) {
	device, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	s := newSession(username, password)
	s.learnClock(ctx, device)
	services, err := s.mediaServices(ctx, device)
	if err != nil {
		return nil, err
	}
	err = errNoStreams
	for _, service := range []string{media2Service, media1Service} {
		at, missing := onHost(services[service], device.Hostname(), "http", "https")
		if missing != nil {
			continue
		}
		var streams []Stream
		// A refused password is not tried again, since cameras lock out after a few.
		if streams, err = s.streams(ctx, at, service); err == nil || errors.Is(err, ErrLogin) {
			return streams, err
		}
	}
	return nil, err
}

func parseAddress(address string) (*url.URL, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errAddress
	}
	if strings.Trim(parsed.Path, "/") == "" {
		parsed.Path = "/onvif/device_service"
	}
	return parsed, nil
}

// learnClock leaves the skew at zero if the camera will not say.
func (s *session) learnClock(ctx context.Context, device *url.URL) {
	var reply struct {
		Date struct{ Year, Month, Day int }     `xml:"Body>GetSystemDateAndTimeResponse>SystemDateAndTime>UTCDateTime>Date"`
		Time struct{ Hour, Minute, Second int } `xml:"Body>GetSystemDateAndTimeResponse>SystemDateAndTime>UTCDateTime>Time"`
	}
	if s.call(ctx, device, deviceService, readClock, "", &reply) == nil && reply.Date.Year > 0 {
		day, clock := reply.Date, reply.Time
		s.skew = time.Until(time.Date(day.Year, time.Month(day.Month), day.Day, clock.Hour, clock.Minute, clock.Second, 0, time.UTC))
	}
}

// mediaServices returns the address of each service by its name.
func (s *session) mediaServices(ctx context.Context, device *url.URL) (map[string]string, error) {
	var reply struct {
		Services []struct{ Namespace, XAddr string } `xml:"Body>GetServicesResponse>Service"`
		Media    string                              `xml:"Body>GetCapabilitiesResponse>Capabilities>Media>XAddr"`
	}
	err := s.call(ctx, device, deviceService, "GetServices", "<IncludeCapability>false</IncludeCapability>", &reply)
	if errors.Is(err, errNotONVIF) || err == nil && len(reply.Services) == 0 { // It is older than ONVIF 2.0.
		err = s.call(ctx, device, deviceService, "GetCapabilities", "<Category>Media</Category>", &reply)
	}
	services := map[string]string{media1Service: reply.Media}
	for _, service := range reply.Services {
		services[strings.TrimSpace(service.Namespace)] = service.XAddr
	}
	return services, err
}

type encoder struct {
	Encoding   string
	Resolution struct{ Width, Height int }
}

var codecs = map[string]string{"H264": codec.H264, "H265": codec.H265}

func (s *session) streams(ctx context.Context, at *url.URL, service string) (streams []Stream, err error) {
	which, how := "<Type>VideoEncoder</Type>", "<Protocol>RTSP</Protocol>"
	if service == media1Service {
		which = ""
		how = "<StreamSetup><tt:Stream>RTP-Unicast</tt:Stream><tt:Transport><tt:Protocol>RTSP</tt:Protocol></tt:Transport></StreamSetup>"
	}
	var reply struct {
		Profiles []struct {
			Token  string `xml:"token,attr"`
			Name   string
			Media1 encoder `xml:"VideoEncoderConfiguration"`
			Media2 encoder `xml:"Configurations>VideoEncoder"`
		} `xml:"Body>GetProfilesResponse>Profiles"`
	}
	if err := s.call(ctx, at, service, "GetProfiles", which, &reply); err != nil {
		return nil, err
	}
	var failure error
	for _, profile := range reply.Profiles {
		video := cmp.Or(profile.Media1, profile.Media2)
		name, usable := codecs[strings.ToUpper(strings.TrimSpace(video.Encoding))]
		if !usable {
			continue
		}
		address, err := s.streamAddress(ctx, at, service, how+"<ProfileToken>"+escape(profile.Token)+"</ProfileToken>")
		if errors.Is(err, ErrLogin) {
			return nil, err
		} else if err != nil { // A recorder has profiles for channels with no camera.
			failure = err
			continue
		}
		streams = append(streams, Stream{label(cmp.Or(profile.Name, profile.Token)), address.String(), name, video.Resolution.Width, video.Resolution.Height})
	}
	if len(streams) == 0 {
		return nil, cmp.Or(failure, errNoStreams)
	}
	return streams, nil
}

func (s *session) streamAddress(ctx context.Context, at *url.URL, service, arguments string) (*url.URL, error) {
	var reply struct {
		Media1 string `xml:"Body>GetStreamUriResponse>MediaUri>Uri"`
		Media2 string `xml:"Body>GetStreamUriResponse>Uri"`
	}
	if err := s.call(ctx, at, service, "GetStreamUri", arguments, &reply); err != nil {
		return nil, err
	}
	return onHost(cmp.Or(reply.Media1, reply.Media2), at.Hostname(), "rtsp", "rtsps")
}
