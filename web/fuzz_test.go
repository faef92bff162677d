package web

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/web/api"
)

func FuzzABodyIsReadOrRefusedAsInvalid(f *testing.F) {
	f.Add([]byte("\uFEFF" + `{"name":"door","min_face":0.02,"privacy":true,"areas":[[0,0,1,1]]}`))
	f.Add([]byte(`{"size":"auto"}`))
	f.Add([]byte("--b\r\nContent-Disposition: form-data; name=\"module\"\r\n\r\ncode\r\n--b--\r\n"))
	f.Fuzz(func(t *testing.T, body []byte) {
		request := func() *http.Request {
			r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", bytes.NewReader(body))
			r.Header.Set("Content-Type", "multipart/form-data; boundary=b")
			return r
		}
		_, cameraErr := readJSON[api.CameraConfig](request())
		_, clusterErr := readJSON[api.ClusterChange](request())
		submission, formErr := readSubmission(request())
		require.True(t, formErr != nil || bytes.Contains(body, submission.Module) || bytes.Contains(bytes.ToLower(body), []byte("quoted-printable")))
		for _, err := range []error{cameraErr, clusterErr, formErr} {
			if err != nil {
				refusal, ok := errors.AsType[*api.Error](err)
				require.True(t, ok && refusal.Code == api.Invalid, "%#v", err)
			}
		}
	})
}
