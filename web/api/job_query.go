package api

import (
	"errors"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// MaxRecording is the size in bytes of the largest recording that a job takes.
const MaxRecording = 64 << 30

// maxWithin keeps a job that has a deadline ahead of those that have none.
const maxWithin = 30 * 24 * time.Hour

// Query is how a job is asked for, since the request's body is the recording.
func (j NewJob) Query() url.Values {
	query := url.Values{}
	number := func(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
	if j.Camera.Name != "" {
		query.Set("name", j.Camera.Name)
	}
	if j.Within != 0 {
		query.Set("deadline", j.Within.String())
	}
	if j.Camera.Mode != "" {
		query.Set("mode", j.Camera.Mode)
	}
	if j.Camera.MinFace != 0 {
		query.Set("min_face", number(j.Camera.MinFace))
	}
	if j.Camera.Lookahead != nil {
		query.Set("lookahead", number(*j.Camera.Lookahead))
	}
	if j.Camera.Attributes != nil {
		query.Set("attributes", strconv.FormatBool(*j.Camera.Attributes))
	}
	if j.TrustedOnly {
		query.Set("trusted_only", "true")
	}
	return query
}

// ParseNewJob reads an encoded [NewJob.Query]. It refuses all that it does not understand, since a
// mistyped trusted_only would send the video to every node.
func ParseNewJob(encoded string) (job NewJob, err error) {
	query, err := url.ParseQuery(encoded)
	if err != nil {
		return job, Errorf(Invalid, "the query is not valid; percent-encode its values: %v", err)
	}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		if len(query[key]) > 1 {
			return job, Errorf(Invalid, "%q is given more than once", key)
		}
		if err := job.set(key, query.Get(key)); err != nil {
			return job, Errorf(Invalid, "%q %v (got %q)", key, err, query.Get(key))
		}
	}
	return job, nil
}

func (j *NewJob) set(key, text string) (err error) {
	switch key {
	case "name":
		j.Camera.Name = text
	case "deadline":
		j.Within, err = ParseDeadline(text)
	case "mode":
		j.Camera.Mode = text
	case "min_face":
		j.Camera.MinFace, err = parseNumber(text)
	case "lookahead":
		j.Camera.Lookahead = new(float64)
		*j.Camera.Lookahead, err = parseNumber(text)
	case "attributes":
		j.Camera.Attributes = new(bool)
		*j.Camera.Attributes, err = parseBool(text)
	case "trusted_only":
		j.TrustedOnly, err = parseBool(text)
	default:
		err = errors.New("is none of name, deadline, mode, min_face, lookahead, attributes and trusted_only")
	}
	return err
}

// ParseDeadline reads the time that a job may take. It needs a unit, since 10 could be seconds or minutes.
func ParseDeadline(text string) (time.Duration, error) {
	within, err := time.ParseDuration(text)
	if err != nil || within <= 0 || within > maxWithin {
		return 0, errors.New("must be a length of time such as 90s, 10m or 2h, of at most 30 days")
	}
	return within, nil
}

func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, errors.New("must be a number")
	}
	return number, nil
}

func parseBool(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, errors.New("must be true or false")
	}
	return value, nil
}
