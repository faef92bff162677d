package fit

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/facedetect/attributes/internal/gauge"
)

func TestLogisticRecoversTheRuleBehindItsExamples(t *testing.T) {
	rule := gauge.Classifier{Bias: -10, Weights: []float64{2, -30, 0}}
	random := rand.New(rand.NewPCG(1, 2))
	var examples []example
	for range 20000 {
		e := example{features: []float64{5 + random.NormFloat64(), random.NormFloat64() / 20, random.NormFloat64()}}
		if random.Float64() < gauge.Chance(rule.Logit(e.features)) {
			e.answer = 1
		}
		// Having twice the examples of one answer must not move the boundary.
		if examples = append(examples, e); e.answer == 1 {
			examples = append(examples, e)
		}
	}
	fitted, err := logistic(examples, 1e-6)
	require.NoError(t, err)
	for _, e := range examples[:100] {
		require.InDelta(t, gauge.Chance(rule.Logit(e.features)), gauge.Chance(fitted.Logit(e.features)), 0.03)
	}

	_, err = logistic(examples[:1], 1e-6)
	require.ErrorContains(t, err, "both are needed")
}

func TestABadTableIsExplained(t *testing.T) {
	for table, want := range map[string]string{
		"file,smile\n":            "a row for each photo",
		"file,smile\na.jpg,yes\n": `a.jpg: strconv.ParseFloat: parsing "yes"`,
		"file,smile\na.jpg,2\n":   "a.jpg: smile must be 0, 1 or empty",
		"file,smile\na.jpg,1\n":   "no such file",
	} {
		path := filepath.Join(t.TempDir(), "labels.csv")
		require.NoError(t, os.WriteFile(path, []byte(table), 0o600))
		_, err := readPhotos(path)
		require.ErrorContains(t, err, want)
	}
}
